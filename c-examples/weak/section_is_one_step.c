/* The first section writes `data` after it reads `closed`. Once main's section has closed, that write has happened
   before or never will. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
int closed, data;
atomic_int other;

void *write_unless_closed(void *unused) {
  atomic_store_explicit(&other, 1, memory_order_relaxed);
  __VERIFIER_atomic_begin();
  if (!closed) data = 1;
  __VERIFIER_atomic_end();
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, write_unless_closed, 0);
  atomic_load_explicit(&other, memory_order_relaxed);
  __VERIFIER_atomic_begin();
  closed = CLOSES;
  __VERIFIER_atomic_end();
  int first = data, second = data;
  assert(first == second);
}
// cverify --check assert,race -DCLOSES=1 => holds
// cverify --check assert,race -DCLOSES=1 --engine graphs => holds
// cverify --check assert -DCLOSES=0 => violated
