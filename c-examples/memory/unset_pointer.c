/* A pointer that is not initialised yet hides no leak, and does not keep the explicit engine from a proof. */
#include <stdlib.h>

int main(void) {
  int *kept;
  int *lost = malloc(sizeof *lost);
  if (!LEAK) free(lost);
  lost = 0;
  kept = malloc(sizeof *kept);
  free(kept);
}
// cverify --check memory --engine explicit -DLEAK=0 => holds
// cverify --check memory --engine explicit -DLEAK=1 => violated
