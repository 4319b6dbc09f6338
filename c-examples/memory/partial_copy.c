/* A copy whose length is a variable may end, with its destination, inside one of the source's values. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  int one = 1;
#if CASE == 1
  int *block = malloc(4 * sizeof *block);
  block[0] = 0x01020304;
  block[one] = 0x05060708;
  block = realloc(block, 6);
  assert(block[0] == 0x01020304 && ((short *)block)[2] == 0x0708);
#elif CASE == 2
  int source = 0x01020304, wide = 7;
  short narrow = 0;
  memcpy(one ? (void *)&narrow : &wide, &source, 2 * one);
  assert(wide == 7 && narrow == 0x0304);
#else
  long long source = 5;
  int pair[2] = {0, 0};
  memcpy(pair + one, &source, 4 * one);
  assert(pair[0] == 0 && pair[1] == 5);
#endif
}
// cverify --check assert --malloc never-fails -DCASE=1 => holds
// cverify --check assert -DCASE=2 => holds
// cverify --check assert -DCASE=3 => holds
