/* The fault lies a billion iterations deep. */
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  unsigned count = 0;
  while (__VERIFIER_nondet_int()) {
    count += STEP;
    assert(count != 3000000001u);
  }
}
// cverify --check assert -DSTEP=1 => violated last_line=9
// cverify --check assert -DSTEP=2 => holds
