/* Both threads add up the same series. Only where they go round their loops in step is the invariant linear. */
#include <assert.h>
#include <pthread.h>
extern unsigned __VERIFIER_nondet_uint(void);
unsigned count, step, first, second;
void *one(void *unused) {
  for (unsigned i = 0; i < count; i++) first += step;
  return 0;
}
void *other(void *unused) {
  for (unsigned i = FROM; i < count; i++) second += step;
  return 0;
}
int main(void) {
  pthread_t a, b;
  count = __VERIFIER_nondet_uint();
  step = __VERIFIER_nondet_uint();
  pthread_create(&a, 0, one, 0);
  pthread_create(&b, 0, other, 0);
  pthread_join(a, 0);
  pthread_join(b, 0);
  assert(first == second);
}
// cverify --check assert -DFROM=0 --engine lockstep => holds
// cverify --check assert -DFROM=1 --engine lockstep => violated
// cverify --check assert -DFROM=1 --engine commutativity => violated
