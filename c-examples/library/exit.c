/* exit and returning from main run the handlers, newest first. abort does not. */
#include <assert.h>
#include <stdlib.h>

static int stage;
static void early(void) { assert(stage == EXPECTED); }
static void late(void) { stage++; }

int main(void) {
  atexit(early);
  atexit(late);
  END;
}
// cverify --check assert -DEXPECTED=1 -DEND=exit(0) => holds
// cverify --check assert -DEXPECTED=0 -DEND=exit(0) => violated
// cverify --check assert -DEXPECTED=0 -DEND= => violated
// cverify --check assert -DEXPECTED=0 -DEND=abort() => holds
