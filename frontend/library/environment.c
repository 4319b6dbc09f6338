char *getenv(const char *name) {
  if (__VERIFIER_nondet_bool()) return 0;
  size_t length = __VERIFIER_nondet_ushort();
  char *value = __cverify_alloc_kept(length + 1, 0);
  value[length] = 0;
  return value;
}

char *strerror(int number) { return "error"; }
