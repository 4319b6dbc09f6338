/* A printf that does not fail returns the number of characters, however its format is given. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

static int say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = vfprintf(stdout, format, arguments);
  va_end(arguments);
  return count;
}

#define PRINTS(expected, ...) do { int count = PRINT(__VA_ARGS__); if (count < 0) return 0; assert(count == (expected)); } while (0)

int main(void) {
  char name[] = "a name of 23 characters";
  int so_far = 0;
#if CASE == 1
  PRINTS(0, "");
  PRINTS(8, "caf\xc3\xa9 %%%c", 'x');
  PRINTS(14, "%d %+d", -2147483647 - 1, 0);
  PRINTS(22, "%llu%hhd", -1ULL, 255);
  PRINTS(10, "%#x%#x%#o%#.0o%.0d", 255, 0, 64, 0, 0);
  PRINTS(13, "%*d%-7.5u", -6, 1, 12u);
  PRINTS(31, "%s%.*s%5s", name, 3, name, "ab");
  PRINTS(4, "ab%ncd", &so_far);
  assert(so_far == 2);
#elif CASE == 4
  PRINTS(28, "%+d%#x%s", 0, 1, name);
#elif CASE == 2
  PRINTS(3, "%d\n", getchar());
#else
  PRINTS(4, "%.2f", 0.5);
#endif
}
// cverify --check assert,memory -DCASE=1 -DPRINT=printf => holds
// cverify --check assert,memory -DCASE=4 -DPRINT=say => holds
// cverify --check assert -DCASE=1 -DPRINT=printf --data-model ilp32 => holds
// cverify --check assert -DCASE=2 -DPRINT=printf => violated
