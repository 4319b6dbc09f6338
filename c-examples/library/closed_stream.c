/* A stream cannot be used or closed once it is closed. */
#include <stdio.h>

int main(void) {
  FILE *log = fopen("log", "w");
  if (!log) return 0;
  fputc('a', log);
  fclose(log);
  if (CASE == 2) fclose(log);
  if (CASE == 3) fputc('b', log);
  fclose(stdout);
}
// cverify --check memory -DCASE=1 => holds
// cverify --check memory -DCASE=2 => violated last_line=9
// cverify --check memory -DCASE=3 => violated last_line=10
