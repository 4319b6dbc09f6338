/* McCarthy's function: its summary has one case above 100 and one below. */
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
int f91(int x) { return x > 100 ? x - 10 : f91(f91(x + 11)); }
int main(void) {
  int x = __VERIFIER_nondet_int();
  assert(f91(x) == 91 || x > LAST);
}
// cverify --check assert --engine cegar -DLAST=101 => holds
// cverify --check assert --engine cegar -DLAST=102 => violated
