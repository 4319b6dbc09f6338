void __assert_fail(const char *text, const char *file, unsigned line, const char *function) {
  __cverify_fail_if(1, "assert", "an assertion fails");
  __cverify_exit();
}

void __assert(const char *text, const char *file, int line) { __assert_fail(text, file, line, 0); }

/* What a call of assert means when <assert.h> was not included. */
void assert(_Bool condition) {
  if (!condition) __assert_fail(0, 0, 0, 0);
}

void __VERIFIER_assert(int condition) {
  if (!condition) reach_error();
}
