/* Pointers from a function without a body may be the same, and their memory may be seen as bytes. */
#include <assert.h>
#include <string.h>
int *buffer(void);

int main(void) {
  int *first = buffer(), *second = buffer();
  if (!first || !second) return 0;
  *first = 0x01020304;
  assert(*(char *)first == 4);
  memcpy(second, first, sizeof *first);
  memset(second, 0, 1);
  assert(SEPARATE ? *first == 0x01020304 : *(char *)second == 0);
}
// cverify --check assert -DSEPARATE=0 => holds assumes=outside
// cverify --check assert -DSEPARATE=1 => violated last_line=13
