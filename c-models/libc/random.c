int rand(void) {
  int value = __VERIFIER_nondet_int();
  __VERIFIER_assume(value >= 0);
  return value;
}

/* The generator that C gives as an example (C11 7.22.2.2). */
static unsigned advance(unsigned *seed, int bits) {
  *seed = *seed * 1103515245 + 12345;
  return *seed >> 16 & ((1 << bits) - 1);
}

/* Its result follows from the seed. glibc joins three draws. */
int rand_r(unsigned *seed) {
  unsigned high = advance(seed, 11), middle = advance(seed, 10), low = advance(seed, 10);
  return high << 20 | middle << 10 | low;
}

/* rand and random take a lock, and the others do not. */
static volatile char unguarded_state;

long random(void) { return rand(); }
long lrand48(void) { return unguarded_state = 0, rand(); }
double drand48(void) { return unguarded_state = 0, (__VERIFIER_nondet_longlong() & 0xffffffffffff) * 0x1p-48; }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}
void srand48(long seed) { unguarded_state = 0; }
