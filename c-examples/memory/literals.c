/* A string literal cannot be written. An array made from one can, and so can a compound literal. */
#include <string.h>
char *compound = (char[]){"abc"};

int main(void) {
  char array[] = "abc", *texts[] = {array, compound, "abc"};
  texts[STORE][0] = 'x';
  memcpy(texts[COPY], "y", 1);
  memset(texts[FILL], 0, 2);
}
// cverify --check memory -DSTORE=0 -DCOPY=1 -DFILL=1 => holds
// cverify --check memory -DSTORE=2 -DCOPY=0 -DFILL=0 => violated last_line=7 reason=literal
// cverify --check memory -DSTORE=1 -DCOPY=2 -DFILL=0 => violated last_line=8 reason=literal
// cverify --check memory -DSTORE=1 -DCOPY=0 -DFILL=2 => violated last_line=9 reason=literal
