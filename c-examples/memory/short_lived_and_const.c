/* A const compound literal is const, a temporary ends with its condition, and null is not at an object's start. */
#include <assert.h>
struct pair { int items[2]; } make(void) { return (struct pair){{1, 2}}; }
char text[4], *nothing;

int main(void) {
  int *at;
  if (CASE == 1) *(int *)&(const int){1} = 2;
  if (CASE == 2 && (at = make().items)) return *at;
  if (CASE == 3 && make().items[1] == 2) assert(text - (char *)0 != 0);
  if (CASE == 4) return at = (int *)text, nothing = at ? 0 : text, text - nothing;
}
// cverify --check memory -DCASE=1 => violated last_line=8
// cverify --check memory -DCASE=2 => violated last_line=9
// cverify --check assert,memory -DCASE=3 => holds
// cverify --check memory -DCASE=4 => violated last_line=11
