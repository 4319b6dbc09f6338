// Aliases, assembler labels and weak references lead to the function that the linker finds, or to none.
#include <assert.h>
int one(void) { return 1; }
int second(void) __attribute__((alias("one")));
int third(void) __attribute__((alias("second")));
#pragma redefine_extname old_name one
int old_name(void);
int inner(void) __asm__("outer");
int inner(void) { return 2; }
int outer(void);
int magnitude(int) __asm__("abs");
static int missing(void) __attribute__((weakref("nowhere")));
static long length(const char *) __attribute__((weakref, alias("strlen")));
extern int setting;
#pragma weak setting
int value = 7;
extern int same __attribute__((alias("value")));

int main(void) {
  assert(third() == 1 && old_name() == 1 && outer() == 2 && magnitude(-3) == 3);
  assert(!missing && !&setting && length("ab") == 2 && same == 7);
#ifdef CALL
  missing();
#endif
}
// cverify --check assert,memory => holds assumes=null
// cverify --check memory -DCALL => violated
