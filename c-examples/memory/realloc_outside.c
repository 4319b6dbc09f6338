/* realloc keeps the contents of a block that comes from outside the program. */
#include <assert.h>
#include <stdlib.h>
char *make(void);

int main(void) {
  char *text = make();
  if (!text) return 0;
  text[0] = 1;
  text = realloc(text, 8);
  if (text) assert(text[0] == FIRST);
}
// cverify --check assert -DFIRST=1 => holds
// cverify --check assert -DFIRST=0 => violated last_line=11
