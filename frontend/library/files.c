void __cverify_use_stream(void *), __cverify_close_stream(void *);

static _Bool fails(void) {
  if (!__VERIFIER_nondet_bool()) return 0;
  __cverify_set_errno();
  return 1;
}

void *tmpfile(void) { return fails() ? 0 : __cverify_alloc_kept(sizeof(int), 1); }
void *fopen(const char *path, const char *mode) { return tmpfile(); }
void *fdopen(int descriptor, const char *mode) { return tmpfile(); }

static _Bool ask(void *stream) {
  __cverify_use_stream(stream);
  return __VERIFIER_nondet_bool();
}

int fclose(void *stream) {
  __cverify_close_stream(stream);
  return fails() ? EOF : 0;
}

int fseek(void *stream, long offset, int origin) {
  __cverify_use_stream(stream);
  return fails() ? -1 : 0;
}

int feof(void *stream) { return ask(stream); }
int ferror(void *stream) { return ask(stream); }
void rewind(void *stream) { __cverify_use_stream(stream); }
void clearerr(void *stream) { __cverify_use_stream(stream); }
