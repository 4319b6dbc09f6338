/* Both assertions can fail in C. They hold only if functions without a body are pure, and the report says why. */
#include <assert.h>
union word { int half; long long whole; } *get(void);
char *find(char *), text[4];

int main(void) {
#if CASE == 1
  assert(find(text) != text);
#else
  union word *word = get();
  if (!word) return 0;
  word->whole = 0;
  word->half = 1;
  assert(word->whole == 0);
#endif
}
// cverify --check assert -DCASE=1 => violated last_line=8
// cverify --check assert -DCASE=2 => violated last_line=14
// cverify --check assert -DCASE=1 --externals pure => holds assumes=outside
// cverify --check assert -DCASE=2 --externals pure => holds assumes=overlap
