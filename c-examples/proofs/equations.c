/* Loops that no bound covers. Each needs an equation that the program does not state. */
#include <assert.h>
extern unsigned __VERIFIER_nondet_uint(void);
int main(void) {
  unsigned n = __VERIFIER_nondet_uint(), left = n, bytes = 0, i = 0, sum = 0;
#if PART == 1 /* bytes + 4 * left == 4 * n, even where it wraps */
  for (; left > 0; left--) bytes += 4;
  assert(bytes == 4 * n + OFF);
#elif PART == 2 /* bytes is a multiple of 8 */
  while (__VERIFIER_nondet_uint()) bytes += 8 * __VERIFIER_nondet_uint();
  assert(bytes != 20 + 4 * OFF);
#else /* 2 * sum == i * i + i */
  while (i < n) sum += ++i;
  assert(2 * sum == n * (n + 1) + OFF);
#endif
}
// cverify --check assert --engine cegar -DPART=1 -DOFF=0 => holds
// cverify --check assert --engine cegar -DPART=1 -DOFF=1 => violated
// cverify --check assert --engine cegar -DPART=2 -DOFF=0 => holds
// cverify --check assert --engine cegar -DPART=2 -DOFF=1 => violated
// cverify --check assert --engine cegar -DPART=3 -DOFF=0 => holds
// cverify --check assert --engine cegar -DPART=3 -DOFF=1 => violated
