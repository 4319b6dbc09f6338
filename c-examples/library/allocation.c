/* calloc zeroes, realloc keeps the contents and frees the old block, and either may fail. */
#include <assert.h>
#include <stdlib.h>

int main(void) {
  int *old = calloc(2, sizeof *old);
  assert(old || CASE != 2);
  if (!old) return 0;
  old[0] = 7;
  int *new = realloc(old, 3 * sizeof *new);
  if (!new) {
    free(old);
    return 0;
  }
  assert(new[0] == 7 && new[1] == 0);
  if (CASE == 3) assert(new[2] == 0);
  if (CASE == 4) old[0] = 0;
  free(new);
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert -DCASE=2 => violated last_line=7
// cverify --check assert -DCASE=2 --malloc never-fails => holds
// cverify --check assert -DCASE=3 => violated last_line=16
// cverify --check memory -DCASE=4 => violated last_line=17
