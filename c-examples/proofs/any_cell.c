/* The cell that is read is picked by an input, and no loop comes to it. */
#include <assert.h>

enum { N = 1000 };
unsigned __VERIFIER_nondet_uint(void);
int ranks[N];

int main(void) {
  for (int i = 0; i < N; i++) ranks[i] = i + SHIFT;
  unsigned picked = __VERIFIER_nondet_uint() % N;
  assert(ranks[picked] == (int)picked);
}
// cverify --check assert --engine cegar -DSHIFT=0 => holds
// cverify --check assert -DSHIFT=1 => violated
