/* Ranges in memory from outside the program may overlap too. */
#include <assert.h>
#include <string.h>
char *buffer(void);

int main(void) {
  char *text = buffer();
  if (!text) return 0;
  text[0] = 1;
  text[1] = 2;
  memmove(text + 1, text, 2);
  assert(text[2] == LAST);
}
// cverify --check assert -DLAST=2 => holds
// cverify --check assert -DLAST=1 => violated
