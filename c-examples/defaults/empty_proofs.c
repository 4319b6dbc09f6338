/* No proof rests on runs that never happen. */
#include <assert.h>
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void), armed;

void handler(void) { assert(!armed); }
void never_returns(void) { for (;;) {} }
void returns(void) {}

int main(void) {
  int x = __VERIFIER_nondet_int();
  __VERIFIER_assume(x > 0 && x < LIMIT);
  assert(x != 0);
  for (armed = 1;;) {}
}
// cverify --check assert -DLIMIT=2 => holds
// cverify --check assert -DLIMIT=1 => unknown reason=drop
// cverify --check assert -DLIMIT=2 --irq handler => violated last_line=6
// cverify --check assert -DLIMIT=2 --entry never_returns --thread handler => unknown reason=handler
// cverify --check assert -DLIMIT=2 --entry returns --thread handler => holds
