/* A value that was never written must not leave the program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct reply { char kind; int length; };
void report(int);

int main(void) {
  int unset, copy = unset;
  struct reply reply;
  char text[4], *line = 0;
  size_t capacity = 0;
  if (CASE == 1) memset(&reply, 0, sizeof reply);
  reply.kind = reply.length = 1;
  text[0] = 'a', text[2] = 0;
  if (CASE <= 2) write(1, &reply, sizeof reply);
  if (CASE == 3) printf("%d\n", copy);
  if (CASE == 4) puts(text);
  if (CASE == 5) report(copy);
  if (CASE == 6) exit(copy);
  if (CASE == 7 && getline(&line, &capacity, stdin) > 1 && line[0] == '#') report(line[1]);
  if (CASE == 8 && read(0, text, 4) == 4) write(1, text, 4);
  free(line);
}
// cverify --check uninit -DCASE=1 => holds
// cverify --check uninit -DCASE=2 => violated last_line=17
// cverify --check uninit -DCASE=3 => violated last_line=18
// cverify --check uninit -DCASE=4 => violated last_line=19
// cverify --check uninit -DCASE=5 => violated last_line=20
// cverify --check uninit -DCASE=6 => violated last_line=21
// cverify --check uninit,memory -DCASE=7 => holds
// cverify --check uninit -DCASE=8 => holds
