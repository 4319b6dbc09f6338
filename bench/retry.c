/* A fault that takes SIZE failed attempts in a row to show. */
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
int main(void) {
  int failures = 0;
  for (;;) {
    failures = __VERIFIER_nondet_int() ? failures + 1 : 0;
    assert(failures < SIZE);
  }
}
