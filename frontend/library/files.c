void *tmpfile(void) { return __VERIFIER_nondet_bool() ? 0 : __cverify_alloc_kept(sizeof(int), 1); }
void *fopen(const char *path, const char *mode) { return tmpfile(); }
void *fdopen(int descriptor, const char *mode) { return tmpfile(); }

int fclose(void *stream) {
  __cverify_fail_if(!stream, "memory", "fclose of a null stream");
  return __VERIFIER_nondet_bool() ? EOF : 0;
}

int feof(void *stream) { return __VERIFIER_nondet_bool(); }
int ferror(void *stream) { return __VERIFIER_nondet_bool(); }
int fseek(void *stream, long offset, int origin) { return __VERIFIER_nondet_bool() ? -1 : 0; }
void rewind(void *stream) {}
void clearerr(void *stream) {}
