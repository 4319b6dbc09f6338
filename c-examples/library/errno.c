/* A call that fails sets errno, to any value but zero. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  char byte;
  if (!fopen("log", "r")) assert(errno != NEVER);
  if (read(0, &byte, 1) < 0) assert(errno != 0);
}
// cverify --check assert -DNEVER=0 => holds
// cverify --check assert -DNEVER=ENOENT => violated last_line=9
