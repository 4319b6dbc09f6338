/* Only the first argc arguments exist, and each is any string. */
#include <assert.h>
#include <stdio.h>
int main(int argc, char **argv) {
  if (argc < LEAST) {
    printf("usage: %s MODE FILE\n", argv[0]);
    return 2;
  }
  assert(argv[1][0] != '-');
  return argv[2][0];
}
// cverify --check memory,deadlock -DLEAST=3 => holds
// cverify --check memory -DLEAST=2 => violated
// cverify --check assert -DLEAST=3 => violated
