/* A recursive call is replaced by the contract, so the proof holds at every depth. */
extern unsigned __VERIFIER_nondet_uint(void);

//@ ensures \result == FACTOR * n;
unsigned twice(unsigned n) { return n ? twice(n - 1) + 2 : 0; }

int main(void) { return twice(__VERIFIER_nondet_uint()) % 2; }
// cverify --modular --check assert -DFACTOR=2 => holds
// cverify --modular --check assert -DFACTOR=3 => violated reason=twice
