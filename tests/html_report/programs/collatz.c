#include <assert.h>
int main(void) {
  unsigned long long number = __VERIFIER_nondet_uint() | 1;
  for (unsigned laps = 0; number != 1; laps++) {
    number = number % 2 ? 3 * number + 1 : number / 2;
    assert(laps < 100000);
  }
}
