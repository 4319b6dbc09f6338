// A loop's invariant is checked at each test of its condition, and stands for all the iterations before.
#include <assert.h>

extern unsigned __VERIFIER_nondet_uint(void);

static unsigned table[4];

int main(void) {
  unsigned count = __VERIFIER_nondet_uint(), sum = 0, *last = &table[3];
  /*@ loop invariant i <= count && sum == STEP * i;
      loop assigns i, sum, table[FIRST .. 3]; */
  for (unsigned i = 0; i < count; i++) {
    sum += 3;
    last[-1] = sum;
  }
  assert(sum == 3 * count && table[0] == 0);
}
// cverify --modular --check assert -DSTEP=3 -DFIRST=2 => holds
// cverify --modular --check assert -DSTEP=2 -DFIRST=2 => violated reason=invariant
