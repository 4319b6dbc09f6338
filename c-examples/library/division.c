/* div and its kin round towards zero. */
#include <assert.h>
#include <stdlib.h>

int main(void) {
  div_t result = div(-7, 2);
  assert(result.quot == QUOTIENT && result.rem == -1 && ldiv(7, 2).quot == 3 && lldiv(7, -2).rem == 1);
}
// cverify --check assert -DQUOTIENT=-3 => holds
// cverify --check assert -DQUOTIENT=-4 => violated
