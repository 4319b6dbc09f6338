// Constants of every floating type are rounded as gcc rounds them.
#include <assert.h>
#include <float.h>
static union { long double number; struct { unsigned long long significand; unsigned short exponent; }; }
  most = {__LDBL_MAX__}, least = {-__LDBL_DENORM_MIN__}, tenth = {0.1L};
int main(void) {
  assert(most.significand == -1ULL && most.exponent == 0x7ffe);
  assert(least.significand == 1 && least.exponent == 0x8000);
  assert(tenth.significand == 0xcccccccccccccccd && tenth.exponent == 0x3ffb);
  assert(__DBL_MAX__ == DBL_MAX && __FLT32_MIN__ == FLT_MIN && sizeof __FLT64_MAX__ == 8);
}
// cverify --check assert => holds
// cverify --check assert --data-model ilp32 => holds
