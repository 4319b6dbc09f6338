// A struct that is no lvalue lives to the end of its full expression (C11 6.2.4), however it was made.
#include <assert.h>
struct row { int cells[2]; };
static int last(const int *cells) { return cells[1]; }
int main(void) {
  struct row one = {{1, 2}}, other = {{3, 4}};
  assert(last((one.cells[0] ? other : one).cells) == 4 && (other = one).cells[1] == 2);
  const int *kept = (ROW).cells;
  assert(*kept == 1);
}
// cverify -DROW=one => holds
// cverify -DROW=other=one --check memory => violated last_line=9 reason=lifetime
// cverify '-DROW=one.cells[0] ? one : other' --check memory => violated last_line=9 reason=lifetime
