// The environment keeps what is put there, and different names have nothing to do with each other.
#include <assert.h>
#include <stdlib.h>

int main(void) {
  if (setenv("MODE", "on", 1) != 0 || !getenv("HOME")) return 1;
  assert(getenv("MODE")[0] == 'o');
  assert(getenv(NAME));
  unsetenv("MODE");
  assert(!getenv("MODE"));
}
// cverify --check assert,memory -DNAME='"HOME"' => holds
// cverify --check assert -DNAME='"HOMES"' => violated last_line=8
