// The product is 1 - 2^-60, which rounds to 1. Fused with the sum, it is not rounded, and the first assertion fails.
#include <assert.h>

static double times(double a, double b) { return a * b; }

int main(void) {
  volatile double above = 1 + 0x1p-30, below = 1 - 0x1p-30, three = 3;
  assert(three * three + 1 == 10);
  double rest = times(above, below) - 1;
#if defined EXACTLY
  assert(rest == 0);
#elif defined NOT_FUSED
  assert(rest != -0x1p-60);
#elif defined WRONG
  assert(rest > 0.5);
#else
  assert(rest > -1e-15 && rest < 1e-15);
#endif
}
// cverify --check assert -DEXACTLY => holds
// cverify --check assert -DEXACTLY -mfma => unknown reason=-ffp-contract=off
// cverify --check assert -DEXACTLY --target thumbv7em-none-eabihf => unknown reason=-ffp-contract=off
// cverify --check assert -DEXACTLY --target thumbv7m-none-eabi => holds
// cverify --check assert -DEXACTLY --target aarch64 -ffp-contract=off => holds
// cverify --check assert -DNOT_FUSED --target aarch64 => unknown reason=-ffp-contract=off
// cverify --check assert -DWRONG --target aarch64 => violated
// cverify --check assert --target aarch64 => holds
