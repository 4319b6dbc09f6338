int rand(void) {
  int value = __VERIFIER_nondet_int();
  __VERIFIER_assume(value >= 0);
  return value;
}

int rand_r(unsigned *seed) {
  *seed = __VERIFIER_nondet_uint();
  return rand();
}

long random(void) { return rand(); }
long lrand48(void) { return rand(); }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}
void srand48(long seed) {}
