/* A pointer that is copied a byte at a time still leads to its object. */
#include <linux/kernel.h>

static int level;

void probe(void) {
  int *from = &level, *to;
  for (unsigned i = 0; i < sizeof to; i++) ((char *)&to)[i] = ((char *)&from)[i];
  *to = 3;
  BUG_ON(level != 3);
}
// cverify --env linux --entry probe --check assert,memory => holds
