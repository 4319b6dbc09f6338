void __cverify_use_stream(void *);

void *tmpfile(void) { return __VERIFIER_nondet_bool() ? 0 : __cverify_alloc_kept(sizeof(int), 1); }
void *fopen(const char *path, const char *mode) { return tmpfile(); }
void *fdopen(int descriptor, const char *mode) { return tmpfile(); }

static _Bool ask(void *stream) {
  __cverify_use_stream(stream);
  return __VERIFIER_nondet_bool();
}

int fclose(void *stream) { return ask(stream) ? EOF : 0; }
int feof(void *stream) { return ask(stream); }
int ferror(void *stream) { return ask(stream); }
int fseek(void *stream, long offset, int origin) { return ask(stream) ? -1 : 0; }
void rewind(void *stream) { __cverify_use_stream(stream); }
void clearerr(void *stream) { __cverify_use_stream(stream); }
