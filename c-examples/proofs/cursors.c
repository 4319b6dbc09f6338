/* A pointer that moves in step with a counter stays inside a buffer of any size.
 *
 * -DFAULT=1  the last word need not fit
 * -DFAULT=2  the pointer moves before it is used
 */
#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);

static void fill_words(char *to, size_t left) {
  while (left >= (FAULT == 1 ? 1 : 4)) {
    *(int *)to = 0;
    to += 4;
    left -= 4;
  }
}

static void fill_bytes(char *to, size_t size) {
  for (int i = 0; i < size; i++) {
    if (FAULT == 2) *++to = 1;
    else *to++ = 1;
  }
}

int main(void) {
  size_t size = __VERIFIER_nondet_uint() >> 2;
  char *buffer = malloc(size);
  if (!buffer) return 1;
  fill_words(buffer, size);
  fill_bytes(buffer, size);
  free(buffer);
}

// cverify -DFAULT=0 --check memory --engine absint => holds
// cverify -DFAULT=1 --check memory => violated
// cverify -DFAULT=1 --check memory --engine absint => unknown
// cverify -DFAULT=2 --check memory => violated
// cverify -DFAULT=2 --check memory --engine absint => unknown
