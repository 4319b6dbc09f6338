/* A later block may get the address of a freed one. An earlier block cannot. */
#include <assert.h>
#include <stdlib.h>

int main(void) {
  int *earlier = malloc(4), *freed = malloc(4);
  free(freed);
  int *later = malloc(4);
  int *other = LATER ? later : earlier;
  assert(freed != other && later != earlier);
}
// cverify --check assert --malloc never-fails -DLATER=0 => holds
// cverify --check assert --malloc never-fails -DLATER=1 => violated
