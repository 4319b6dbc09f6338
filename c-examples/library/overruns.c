/* memcmp may read past the first difference, and strerror's text may be long. */
#include <string.h>

int main(void) {
  char small[2] = {1, 2}, large[8] = {0}, message[ROOM];
  strcpy(message, strerror(2));
  return memcmp(small, large, COUNT);
}
// cverify --check memory -DROOM=64 -DCOUNT=2 => holds
// cverify --check memory -DROOM=8 -DCOUNT=2 => violated last_line=6
// cverify --check memory -DROOM=64 -DCOUNT=8 => violated last_line=7
