/* Libraries differ in the last digit of a cube root, so no counterexample may rest on the value that stands for it. */
#include <assert.h>
#include <math.h>
#include <string.h>
float eight = 8;

int main(void) {
  float two = cbrtf(eight);
  unsigned bits;
  memcpy(&bits, &two, sizeof bits);
  assert(USES ? bits == 0x40000000 : 0);
}
// cverify --check assert -DUSES=1 => unknown reason=guess
// cverify --check assert -DUSES=0 => violated
