/* An arbiter as hardware has it: a token goes round, and a request is granted only where the token is. That at most
   one bit is ever set is a clause for each pair of bits, and no inequality. */
#include <assert.h>
extern unsigned __VERIFIER_nondet_uint(void);

int main(void) {
  unsigned char token = 1, grant = 0;
  for (;;) {
    unsigned char requests = __VERIFIER_nondet_uint();
    assert((grant & (grant - 1)) == 0);
#ifdef BUG
    grant = (grant | token) & requests;
#else
    grant = token & requests;
#endif
    token = token << 1 | token >> 7;
  }
}
// cverify --check assert --engine pdr => holds
// cverify -DBUG --check assert --engine pdr => violated last_line=10
