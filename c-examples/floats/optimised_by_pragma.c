// The square is 1 + 2^-29 + 2^-60, and only a fused product keeps the last part. A pragma overrules the flags.
#include <assert.h>

#if CASE == 1
#pragma GCC optimize("fp-contract=fast")
#elif CASE == 2
#pragma GCC optimize "O2", "fast-math"
#elif CASE == 3
#pragma GCC optimize("O2,no-fast-math")
#else
__attribute__((optimize("Ofast")))
#endif
static double rest(double a) { return a * a - 1; }

int main(void) {
  volatile double above = 1 + 0x1p-30;
  assert(rest(above) == 0x1p-29);
}
// cverify --check assert -DCASE=1 -mfma -ffp-contract=off => unknown reason=fused
// cverify --check assert -DCASE=2 => error says=-ffast-math
// cverify --check assert -DCASE=3 => holds
// cverify --check assert -DCASE=4 => error says=-ffast-math
