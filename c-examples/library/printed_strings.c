/* Printing a string reads it up to its terminator. */
#include <stdio.h>
int main(void) {
  char word[SIZE] = "abc";
#ifdef PUTS
  puts(word);
#else
  printf("%.3s %s\n", word, word);
#endif
}
// cverify --check memory -DSIZE=4 => holds
// cverify --check memory -DSIZE=3 => violated
// cverify --check memory -DSIZE=3 -DPUTS => violated
