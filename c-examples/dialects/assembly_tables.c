/* A table of lock prefixes or of a BUG's place changes no run. A table whose flags may let the run go on is not modelled. */
#include <assert.h>
long bits;

static int test_and_set(int number) {
  int old;
  __asm__ volatile(".section .smp_locks,\"a\"\n.long 1f - .\n.previous\n1:\tlock; bts %2,%1\n\tsbb %0,%0"
                   : "=r"(old), "+m"(bits) : "Ir"(number) : "memory");
  return old;
}

int main(void) {
  assert(test_and_set(3) == 0 && test_and_set(3) == -1 && bits == 8);
#ifdef FLAGS
#define TEXT(it) #it
#define TABLE(flags) "1:\tud2\n.pushsection __bug_table,\"a\"\n.word 16, " TEXT(flags) "\n.popsection"
  __asm__ volatile(TABLE(FLAGS));
#endif
}
// cverify --check assert => holds
// cverify --check assert -DFLAGS=0 => violated last_line=17
// cverify --check assert -DFLAGS=1 => error says=assembly
