/* Any number of threads take a ticket. A thread's own copy stays equal to the counter while it holds the lock. */
#include <assert.h>
#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
unsigned next;
void *customer(void *unused) {
  pthread_mutex_lock(&lock);
  unsigned mine = next;
  next = mine + 1;
#ifdef BUG
  pthread_mutex_unlock(&lock);
#endif
  assert(next == mine + 1);
#ifndef BUG
  pthread_mutex_unlock(&lock);
#endif
  return 0;
}
int main(void) {
  pthread_t thread;
  for (;;) pthread_create(&thread, 0, customer, 0);
}
// cverify --check assert --engine cegar => holds
// cverify --check assert --engine cegar -DBUG => violated
// cverify --check race --engine cegar => holds
// cverify --check race --engine cegar -DBUG => violated
