/* A message and its flag. With a relaxed or a plain flag, the reader may see the flag before the message. */
#include <assert.h>
#include <pthread.h>
int message, flag, other;

void *send(void *unused) {
  message = 1;
#ifdef ORDER
  __atomic_store_n(&flag, 1, ORDER);
#else
  flag = 1;
#endif
  __atomic_store_n(&other, 1, __ATOMIC_RELAXED);
  return 0;
}

int main(void) {
  pthread_t sender;
  pthread_create(&sender, 0, send, 0);
  if (__atomic_load_n(&flag, __ATOMIC_SEQ_CST)) assert(message == EXPECTED);
}
// cverify --check assert -DEXPECTED=1 -DORDER=__ATOMIC_SEQ_CST => holds
// cverify --check assert -DEXPECTED=1 -DORDER=__ATOMIC_RELAXED => violated
// cverify --check race -DEXPECTED=1 -DORDER=__ATOMIC_RELAXED => violated
// cverify --check assert -DEXPECTED=1 => violated
// cverify --check assert -DEXPECTED=1 --memory-model sc => holds
// cverify --check assert -DEXPECTED=0 -DORDER=__ATOMIC_RELAXED => violated
