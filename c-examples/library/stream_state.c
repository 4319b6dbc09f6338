/* A stream remembers its end, its errors, its buffer, a character that was pushed back, and that it is closed. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char line[8];
  FILE *file = fopen("data", "r");
  if (!file) return 0;
#if CASE == 1
  assert(!feof(file) && !ferror(file) && fileno(file) == fileno(file) && fileno(stderr) == 2);
  int c = fgetc(file);
  assert((c == EOF) == (feof(file) || ferror(file)));
  if (c != EOF) assert(ungetc(c, file) == c && fgetc(file) == c);
  if (feof(file)) assert(!fgets(line, sizeof line, file));
  if (fseek(file, 3, SEEK_SET) == 0) assert(!feof(file) && labs(ftell(file) - 1) == 2);
#elif CASE == 2
  if (fgetc(file) == EOF) assert(feof(file));
#elif CASE == 3
  if (fgets(line, sizeof line, file) && line[1] == '\n' && line[0]) assert(line[2] == 0);
  if (fscanf(file, "%7s", line) != EOF) assert(line[0] != ' ');
#elif CASE == 4
  fclose(stdout);
  printf("late\n");
#elif CASE == 5
  if (!freopen("data", "r", stdin)) getchar();
#else
  char *buffer = malloc(BUFSIZ);
  setbuf(file, buffer);
  if (CASE == 7) fclose(file);
  free(buffer);
  if (CASE == 6) fclose(file);
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert -DCASE=2 => violated
// cverify --check assert,memory -DCASE=3 => holds
// cverify --check memory -DCASE=4 => violated last_line=24
// cverify --check memory -DCASE=5 => violated last_line=26
// cverify --check memory -DCASE=6 => violated last_line=32
// cverify --check memory -DCASE=7 => holds
