/* A producer and a consumer share a ring buffer. `cverify tests producer_consumer.c --out DIR` writes runs that
   take every branch that can be taken, and both orders of the two threads at the lock. */
#include <assert.h>
#include <pthread.h>

enum { CAPACITY = 2, ITEMS = 3, ALARM = 4711 };

extern int __VERIFIER_nondet_int(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int slots[CAPACITY], first, count;
static int alarms, dropped;

static void put(int item) {
  pthread_mutex_lock(&lock);
  while (count == CAPACITY) pthread_cond_wait(&changed, &lock);
  slots[(first + count++) % CAPACITY] = item;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
}

static int get(void) {
  pthread_mutex_lock(&lock);
  while (count == 0) pthread_cond_wait(&changed, &lock);
  int item = slots[first];
  if (++first == CAPACITY) first = 0;
  count--;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return item;
}

static void *producer(void *unused) {
  for (int sent = 0; sent < ITEMS; sent++) {
    int reading = __VERIFIER_nondet_int();
    if (reading < 0) reading = 0;
    put(reading);
  }
  return 0;
}

static void *consumer(void *unused) {
  for (int received = 0; received < ITEMS; received++) {
    int item = get();
    if (item == ALARM) alarms++; /* Random inputs never find this one. */
    if (item < 0) dropped++;     /* No run takes this one. */
  }
  return 0;
}

int main(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], 0, producer, 0);
  pthread_create(&threads[1], 0, consumer, 0);
  pthread_join(threads[0], 0);
  pthread_join(threads[1], 0);
  assert(count == 0);
  return 0;
}
// cverify --check assert,deadlock => holds
