/* Input is arbitrary, within what each function can return. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char word[4] = "";
  short first = 1, second = 2;
#if CASE == 1
  int c = getchar();
  assert(c >= EOF && c <= 255 && rand() >= 0);
  int stored = scanf("%hd %*d %hd", &first, &second);
  assert(stored >= EOF && stored <= 2 && (stored == 2 || second == 2) && (stored > 0 || first == 1));
  scanf("%3s", word);
  fgets(word, sizeof word, stdin);
#elif CASE == 2
  assert(scanf("%hd %hd", &first, &second) != 2 || second != -12345);
#elif CASE == 3
  scanf("%4s", word);
#else
  char *freed = calloc(1, 1);
  free(freed);
  if (freed) printf("%d %s\n", first, freed);
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert -DCASE=2 => violated
// cverify --check memory -DCASE=3 => violated last_line=19
// cverify --check memory -DCASE=4 => violated last_line=23
