char *getenv(const char *name) {
  if (__VERIFIER_nondet_bool()) return 0;
  size_t length = __VERIFIER_nondet_ushort();
  char *value = __cverify_alloc_kept(length + 1, 0);
  value[length] = 0;
  return value;
}

/* glibc's longest message stands for all, so that a buffer that is too small for some is found. */
char *strerror(int number) {
  __cverify_assumption("strerror gives the same text of 49 characters for every error");
  return "Invalid or incomplete multibyte or wide character";
}
