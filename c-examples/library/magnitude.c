/* The least int has no absolute value. */
#include <limits.h>
#include <stdlib.h>
extern int __VERIFIER_nondet_int(void);
int main(void) {
  int value = __VERIFIER_nondet_int();
  return value < LEAST ? 0 : abs(value);
}
// cverify --check overflow -DLEAST=-INT_MAX => holds
// cverify --check overflow -DLEAST=INT_MIN => violated
