/* Where `long` has 32 bits, the sum can wrap. */
extern unsigned __VERIFIER_nondet_uint(void);
extern void reach_error(void);

int main(void) {
  unsigned long length = __VERIFIER_nondet_uint();
  if (length + 1 < length) reach_error();
  return 0;
}
