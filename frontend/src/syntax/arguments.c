/* The arguments of main: `count` strings, each of any length and content, and a null pointer.
   The program reads no more than the first `needed`. */
char **__cverify_arguments(int count, int needed) {
  void __cverify_makes_long_text(void);
  __cverify_makes_long_text();
  char **arguments = __cverify_alloc_kept((count + 1ul) * sizeof *arguments, 1);
  for (int index = 0; index < needed && index < count; index++) {
    unsigned length = __VERIFIER_nondet_uint();
    __VERIFIER_assume(length < 1 << 17);
    arguments[index] = __cverify_alloc_kept(length + 1, 0);
    arguments[index][length] = 0;
  }
  return arguments;
}
