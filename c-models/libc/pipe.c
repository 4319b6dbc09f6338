/* What comes out of a pipe is what the program put in, which is not kept. */
static int pipes, last_ends[2];

int pipe(int *ends) {
  if (__cverify_fails()) return -1;
  int first = __cverify_any_size(0, -1U / 2), second = __cverify_any_size(0, -1U / 2);
  __VERIFIER_assume(first != second);
  __VERIFIER_atomic_begin();
  pipes += pipes < 2;
  last_ends[0] = first;
  last_ends[1] = second;
  __VERIFIER_atomic_end();
  ends[0] = first;
  ends[1] = second;
  return 0;
}

void __cverify_on_receive(int descriptor) {
  __VERIFIER_atomic_begin();
  _Bool may_be_pipe = (pipes > 1) | ((pipes == 1) & ((descriptor == last_ends[0]) | (descriptor == last_ends[1])));
  __VERIFIER_atomic_end();
  if (may_be_pipe) (void)__cverify_guess("what comes out of the program's own pipe", (_Bool)0);
}
