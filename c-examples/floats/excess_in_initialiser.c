// For x87 and an ISO standard, gcc folds the sum with the digits of a register, and the difference is 1.
#include <assert.h>

static double third = 1.0 / 3, half = (1.0 + 1) / 4, lost = (1e16 + 1.0) - 1e16;

int main(void) {
  assert(third > 0 && half == 0.5);
#ifdef LOST
  assert(lost == 0);
#endif
}
// cverify --check assert -DLOST -m32 -std=c11 => error says=-mfpmath=sse
// cverify --check assert -DLOST -m32 -std=c11 -msse2 -mfpmath=sse => holds
// cverify --check assert -DLOST -m32 => holds
// cverify --check assert -m32 -std=c11 => holds
