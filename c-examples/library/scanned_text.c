/* sscanf converts its text as glibc does. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  int a = 7, b = 7, used = 7;
  unsigned char byte;
  long long wide;
  char word[ROOM], letter, *end;
  double real;
#if CASE == 1
  assert(sscanf("", "%d", &a) == EOF && sscanf("  ", " x") == EOF && sscanf("x", "%d", &a) == 0 && a == 7);
  assert(sscanf("-", "%d", &a) == 0 && sscanf("5", "%*d %d", &a) == EOF && sscanf("5,", "%d,%d", &a, &b) == 1 && b == 7);
  assert(sscanf("0x1f 017", "%i%i%n", &a, &b, &used) == 2 && a == 31 && b == 15 && used == 8);
  assert(sscanf("12345", "%2d%2x", &a, &b) == 2 && a == 12 && b == 0x34);
#elif CASE == 2
  assert(sscanf("-1 -99999999999999999999", "%hhu %lld", &byte, &wide) == 2 && byte == 255 && wide == -0x7fffffffffffffff - 1);
  assert(sscanf("0xg", "%x%c", &a, &letter) == 2 && a == 0 && letter == 'g');
  assert(sscanf("9 % y", "%d%%%c", &a, &letter) == 2 && letter == ' ');
#elif CASE == 3
  assert(sscanf("ab]-c=1", "%[]a-b-]%*[^=]=%d", word, &a) == 2 && strcmp(word, "ab]-") == 0 && a == 1);
#else
  assert(sscanf("-1.5e3 4", "%lf%d", &real, &a) == 2 && a == 4);
  strtod(" 0x1.8p", &end);
  assert(*end == 'p');
#endif
}
// cverify --check assert,memory -DCASE=1 -DROOM=5 => holds
// cverify --check assert,memory -DCASE=2 -DROOM=5 => holds
// cverify --check assert,memory -DCASE=3 -DROOM=5 => holds
// cverify --check memory -DCASE=3 -DROOM=4 => violated last_line=23
// cverify --check assert,memory -DCASE=4 -DROOM=5 => holds
