// The square is 1 + 2^-29 + 2^-60. Only a fused product keeps the last part, and gcc -O2 fuses it here.
#include <assert.h>

__attribute__((target("avx2,fma"))) static double rest(double a) { return a * a - 1; }

int main(void) {
  volatile double above = 1 + 0x1p-30;
  assert(rest(above) == 0x1p-29);
}
// cverify --check assert => unknown reason=-ffp-contract=off
// cverify --check assert -ffp-contract=off => holds
