// Under -funsigned-bitfields a bit-field is signed only if it says so, itself or through its typedef.
#include <assert.h>
#include <stdint.h>
typedef int plain;
typedef signed int explicit;
struct { int a : 2; plain b : 2; signed c : 2; explicit d : 2; int32_t e : 2; } all = {-1, -1, -1, -1, -1};
int main(void) { assert(all.a == 3 && all.b == 3 && all.c == -1 && all.d == -1 && all.e == -1); }
// cverify --check assert -funsigned-bitfields => holds
// cverify --check assert => violated
