/* A local is lent through memory in each of its lives, and a loop makes blocks that are never freed.
 *
 * -DFAULT=1  the pointer from the life before is used
 * -DFAULT=2  a block is freed before it is written
 */
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

static int *lent, *kept[2];

static void fill(void) { *lent = 1; }

static void ask(void) {
  int answer;
  if (FAULT != 1 || !lent) lent = &answer;
  fill();
}

int main(void) {
  while (__VERIFIER_nondet_int()) {
    int *block = malloc(sizeof *block);
    ask();
    kept[1] = kept[0];
    kept[0] = block;
    if (FAULT == 2) free(block);
    if (kept[1]) *kept[1] = 0;
  }
}

// cverify -DFAULT=0 --check access --engine absint => holds
// cverify -DFAULT=1 --check access --engine absint => unknown
// cverify -DFAULT=1 --check access => violated
// cverify -DFAULT=2 --check access --engine absint => unknown
// cverify -DFAULT=2 --check access => violated
