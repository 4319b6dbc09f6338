/* Code without a main: an entry with parameters, threads, and an interrupt handler. */
#include <assert.h>
#include <pthread.h>

struct request { int kind, done; };
static pthread_spinlock_t lock;
static int ready, events;

void set_up(void) { ready = 1; }

void handle(struct request *request, unsigned char size) {
  request->done = 1;
  assert(request->kind != 7 || size != 200);
}

void count(void) {
  assert(ready);
  pthread_spin_lock(&lock);
  events = !events;
  pthread_spin_unlock(&lock);
}

void interrupt(int line) { events = line == 3; }

// cverify --entry handle --check memory => holds assumes=fresh
// cverify --thread handle:2 --check memory,race => holds
// cverify --entry handle --check assert => violated last_line=13
// cverify --entry set_up --thread count:3 => holds
// cverify --entry set_up --thread count:any --check race => holds
// cverify --entry set_up --thread count:2 --check termination => holds
// cverify --thread count --check assert => violated last_line=17
// cverify --irq interrupt => holds
// cverify --entry set_up --thread count --irq interrupt --check race => violated reason=events
// cverify --entry set_up --thread count --irq count --check deadlock => violated
// cverify --entry set_pu => error says=set_up
