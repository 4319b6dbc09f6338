/* A length that is cut down to a limit is still no more than the size of its block.
 *
 * -DFAULT=1  it is raised to the limit instead
 */
#include <stdlib.h>
#include <string.h>

unsigned __VERIFIER_nondet_uint(void);

static void clear_some(char *to, unsigned char length) {
  if (FAULT ? length < 32 : length > 32) length = 32;
  memset(to, 0, length);
}

int main(void) {
  size_t size = __VERIFIER_nondet_uint();
  char *buffer = malloc(size);
  if (!buffer) return 1;
  clear_some(buffer, size);
  memset(buffer, 1, size > 100 ? 100 : size);
  free(buffer);
}

// cverify -DFAULT=0 --check memory --engine absint => holds
// cverify -DFAULT=1 --check memory --engine absint => unknown
// cverify -DFAULT=1 --check memory => violated
