/* fopen may fail, and no function takes the null pointer that it then returns. */
#include <stdio.h>

int main(void) {
  int number;
  FILE *file = fopen("data", "r+");
  if (!file && UNCHECKED == 0) return 1;
  if (UNCHECKED <= 1) fgetc(file);
  if (UNCHECKED <= 2) fscanf(file, "%d", &number);
  fprintf(file, "done");
  fclose(file);
}
// cverify --check memory -DUNCHECKED=0 => holds
// cverify --check memory -DUNCHECKED=1 => violated last_line=8 reason=stream
// cverify --check memory -DUNCHECKED=2 => violated last_line=9 reason=stream
// cverify --check memory -DUNCHECKED=3 => violated last_line=10 reason=stream
