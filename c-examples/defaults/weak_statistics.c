/* A racing counter changes no verdict that stands whatever is read from it, or whatever is written to it. */
#include <assert.h>
#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int inside, visits, limit = 4;
char seen[4];

void *visit(void *unused) {
  int slot = visits;
  visits = 1;
  pthread_mutex_lock(&lock);
  inside++;
  if (!GUARDED || (slot >= 0 && slot < limit)) seen[slot] = 1;
  assert(inside == 1);
  inside--;
  pthread_mutex_unlock(&lock);
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, visit, 0);
  visit(0);
}
// cverify --check assert,memory -DGUARDED=1 => holds
// cverify --check memory -DGUARDED=0 => holds
// cverify --check race -DGUARDED=1 => violated reason=visits
