/* Twice one is two, so no counterexample may rest on the arbitrary value that stands for the product. */
#include <assert.h>
#include <string.h>
float one = 1;

int main(void) {
  float two = one * 2;
  unsigned bits;
  memcpy(&bits, &two, sizeof bits);
  assert(USES ? bits == 0x40000000 : 0);
}
// cverify --check assert -DUSES=1 => unknown reason=guess
// cverify --check assert -DUSES=0 => violated
