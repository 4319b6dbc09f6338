/* The string functions compute what C says, and their accesses are checked. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char text[8] = "ab";
#if CASE == 1
  strcat(text, ",cd");
  assert(strlen(text) == 5 && strcmp(text, "ab,cd") == 0 && strcmp(text, "ab\xff") < 0);
  assert(strncmp(text, "abc", 2) == 0 && strcasecmp(text, "AB,CD") == 0 && memcmp(text, "ac", 2) < 0);
  assert(strchr(text, ',') == text + 2 && strchr(text, 0) == text + 5 && !strrchr(text, 'x'));
  assert(strstr(text, "cd") == text + 3 && !strstr(text, "dc") && strcspn(text, "dc") == 3);
  assert(strtok(text, ",") == text && strtok(0, ",") == text + 3 && !strtok(0, ",") && text[2] == 0);
  strncpy(text, "x", 5);
  assert(text[0] == 'x' && text[4] == 0);
  assert(isalpha('q') && !isalpha('[') && ispunct('[') && isspace('\v') && toupper('q') == 'Q' && abs(-3) == 3);
#elif CASE == 2
  strcat(text, "cdefgh");
#else
  char *copy = strdup(text);
  assert(!copy || strcmp(copy, "ab") == 0);
  if (CASE == 3) free(copy);
  copy = 0;
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check memory -DCASE=2 => violated last_line=20
// cverify --check assert,memory -DCASE=3 => holds
// cverify --check memory -DCASE=4 => violated
