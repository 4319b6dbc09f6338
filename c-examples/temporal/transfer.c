/* The lamp lights only because `left + moved == total` throughout the loop. */
extern int __VERIFIER_nondet_int(void);
int total, left, moved, lamp;
int main(void) {
  total = __VERIFIER_nondet_int();
  if (total < 0) total = 0;
  for (left = total; left > 0; left--) moved++;
  if (moved == total) lamp = 1;
}
// cverify --engine cegar --ltl 'F lamp' => holds
