// A const parameter is an object that is defined const (C11 6.7.3).
#include <assert.h>
struct range { int ends[2]; };
static int width(const struct range range, const int margin) {
  const int *ends = range.ends, *extra = &margin;
#ifdef WRITTEN
  *(int *)WRITTEN = 0;
#endif
  return ends[1] - ends[0] + *extra;
}
int main(void) {
  for (int margin = 0; margin < 2; margin++) assert(width((struct range){{1, 4}}, margin) == 3 + margin);
}
// cverify => holds
// cverify -DWRITTEN=ends --check memory => violated last_line=7 reason=const
// cverify -DWRITTEN=extra --check memory => violated last_line=7 reason=const
