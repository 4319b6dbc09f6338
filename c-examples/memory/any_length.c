/* A cursor that is tested against the length stays inside a buffer of any size. */
#include <stdlib.h>
extern size_t __VERIFIER_nondet_size_t(void);
struct reader { const char *text; size_t at, length; };

static void skip_blanks(struct reader *in) {
  while (in->at < in->length && in->text[in->at] == ' ') in->at++;
}
static int word(struct reader *in) {
  int letters = 0;
  for (; in->at < in->length + SLACK && in->text[in->at] != ' '; in->at++) letters = 1;
  return letters;
}
int main(void) {
  size_t length = __VERIFIER_nondet_size_t();
  char *text = malloc(length);
  if (!text) return 0;
  struct reader in = {text, 0, length};
  do skip_blanks(&in);
  while (word(&in));
  free(text);
}
// cverify --check memory -DSLACK=0 --engine absint => holds
// cverify --check memory -DSLACK=1 => violated last_line=11
