// A harness that was written for CBMC, which declares nothing.
int nondet_int(void);

int main(void) {
  int level = nondet_int();
  __CPROVER_assume(level > 0 && level <= MOST);
  __CPROVER_assert(level < 10, "one digit");
  __CPROVER_assert(1L << 32, "a condition is not cut to an int");
}
// cverify --check assert -DMOST=9 => holds
// cverify --check assert -DMOST=10 => violated last_line=7
