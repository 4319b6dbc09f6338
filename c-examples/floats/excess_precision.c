// A double has no room for 1e16 + 1, and a register of x87 has. There the difference is 1, and 0.1 may have more digits.
#include <assert.h>

int main(void) {
  volatile double large = 1e16, one = 1;
  assert((one + one) / 4 == 0.5);
#if defined SUM
  assert(large + one - large == 0);
#elif defined CONSTANT
  double tenth = 0.1;
  assert(tenth == 0.1);
#else
  int turns = 0;
  volatile double third = one / 3;
  turns += third > 0;
  assert(turns <= 1);
#endif
}
// cverify --check assert -DSUM => holds
// cverify --check assert -DSUM -m32 => unknown reason=-mfpmath=sse
// cverify --check assert -DSUM -m32 -msse2 -mfpmath=sse => holds
// cverify --check assert -DSUM --data-model ilp32 => holds
// cverify --check assert -DCONSTANT --target i386-linux-gnu => unknown reason=-mfpmath=sse
// cverify --check assert -m32 => holds
