/* An assertion is not proved of a program that can crash before it. */
#include <assert.h>
#include <stdlib.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int divisor = __VERIFIER_nondet_int(), *block = malloc(sizeof *block);
  if (CASE == 1) assert(100 / divisor <= 100);
  if (CASE == 2) *block = 1;
  if (CASE == 3) abort();
  if (CASE == 4) __builtin_trap();
  if (CASE == 5) block = 0;
  free(block);
}
// cverify --check assert -DCASE=1 => violated reason=zero last_line=8
// cverify --check assert -DCASE=1 --assume-defined => holds assumes=zero
// cverify --check assert -DCASE=2 => violated reason=null last_line=9
// cverify --check assert -DCASE=2 --assume-defined => holds assumes=invalid
// cverify -DCASE=3 => holds
// cverify --check abort -DCASE=3 => violated last_line=10
// cverify --check assert -DCASE=4 => violated last_line=11
// cverify --check access -DCASE=5 => holds
// cverify --check leak -DCASE=5 => violated
