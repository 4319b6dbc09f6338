/* A lock whose accesses are relaxed excludes, and orders nothing. */
#include <assert.h>
#include <pthread.h>
int lock, count;

void *add(void *unused) {
  while (__atomic_exchange_n(&lock, 1, ORDER)) {}
  count++;
  __atomic_store_n(&lock, 0, ORDER);
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, add, 0);
  add(0);
  pthread_join(thread, 0);
  assert(count == 2);
}
// cverify --check assert,race -DORDER=__ATOMIC_SEQ_CST => holds
// cverify --check assert -DORDER=__ATOMIC_RELAXED => violated
// cverify --check race -DORDER=__ATOMIC_RELAXED => violated
