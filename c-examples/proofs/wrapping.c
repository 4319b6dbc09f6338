/* Over the integers, `total` would never be negative. In 32 bits that needs the bound on the loop. */
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
int main(void) {
  int total = 0;
  while (__VERIFIER_nondet_int() && total < LIMIT) total += 1000000000;
  assert(total >= 0);
}
// cverify --check assert --engine cegar -DLIMIT=2000000000 => holds
// cverify --check assert --engine cegar -DLIMIT=2000000001 => violated
