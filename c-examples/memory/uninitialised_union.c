// Copying a union keeps a small member written, although the rest of the pointer beside it is not.
#include <assert.h>
union value { int *address; int number; int halves[2]; };
int main(void) {
  union value one, other;
  int seven = 7;
  one.number = 1;
  other = one;
  if (other.MEMBER) seven++;
  one.address = &seven;
  assert(*one.address >= 7);
}
// cverify -DMEMBER=number => holds
// cverify '-DMEMBER=halves[1]' --check uninit => violated last_line=9
