/* Behind a relaxed flag, the reader may see the value before it was written. */
#include <pthread.h>
int flag;
void use(int);

void *receive(void *value) {
  if (__atomic_load_n(&flag, ORDER)) use(*(int *)value);
  return 0;
}

int main(void) {
  int value;
  pthread_t thread;
  pthread_create(&thread, 0, receive, &value);
  value = 1;
  __atomic_store_n(&flag, 1, ORDER);
  pthread_join(thread, 0);
}
// cverify --check uninit -DORDER=__ATOMIC_SEQ_CST => holds
// cverify --check uninit -DORDER=__ATOMIC_RELAXED => violated
