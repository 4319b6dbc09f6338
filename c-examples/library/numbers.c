/* Conversions between numbers and text are exact, and qsort and bsearch call their comparison. */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int main(void) {
#if CASE == 1
  char *end;
  assert(atoi(" -42x") == -42 && strtol("0x1fz", &end, 0) == 31 && *end == 'z' && strtoul("017", 0, 0) == 15);
  assert(errno == 0 && strtoll("9223372036854775808", 0, 10) == LLONG_MAX && errno == ERANGE);
  assert(strtol("12", 0, 37) == 0 && errno == EINVAL);
#elif CASE == 2
  char text[16];
  assert(sprintf(text, "%03d|%-3s|%#x%%", -7, "a", 255) == 13 && strcmp(text, "-07|a  |0xff%") == 0);
  assert(snprintf(text, 3, "%lld", 12345LL) == 5 && strcmp(text, "12") == 0);
#elif CASE == 3
  char text[4];
  sprintf(text, "%d", 1000);
#else
  int values[] = {3, 1, 2}, wanted = CASE == 4 ? 3 : 4;
  qsort(values, 3, sizeof *values, compare);
  assert(values[0] == 1 && values[1] == 2);
  assert(bsearch(&wanted, values, 3, sizeof *values, compare) == values + 2);
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert -DCASE=2 => holds
// cverify --check assert -DCASE=2 --data-model ilp32 => holds
// cverify --check memory -DCASE=3 => violated last_line=23
// cverify --check assert,memory -DCASE=4 => holds
// cverify --check assert -DCASE=5 => violated last_line=28
