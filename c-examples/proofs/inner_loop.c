/* The inner loop leaves `row` alone, so only the outer one may widen it. */
#include <assert.h>

int __VERIFIER_nondet_int(void);
int table[100];

int main(void) {
  for (unsigned char row = 0; row != 100; row++) {
    while (__VERIFIER_nondet_int()) table[0] = 0;
    assert(row < 100);
  }
}
// cverify --engine absint --check assert => holds
