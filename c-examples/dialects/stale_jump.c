// A longjmp to a function that has returned is a fault, and a local that is not volatile may have its old value.
#include <assert.h>
#include <setjmp.h>

static jmp_buf buffer;

static int arm(void) { return setjmp(buffer); }

int main(void) {
  QUALIFIER int tries = 0;
#ifdef STALE
  if (arm()) return 0;
#else
  if (setjmp(buffer)) return assert(tries == 1), 0;
#endif
  tries++;
  longjmp(buffer, 0);
}
// cverify -DQUALIFIER=volatile => holds
// cverify -DQUALIFIER= --check assert => unknown reason=volatile
// cverify -DQUALIFIER=volatile -DSTALE --check memory => violated last_line=17
