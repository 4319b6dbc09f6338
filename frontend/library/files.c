void __cverify_use_stream(void *), __cverify_close_stream(void *);

void *tmpfile(void) { return __cverify_fails() ? 0 : __cverify_alloc_kept(sizeof(int), 1); }
void *fdopen(int descriptor, const char *mode) { return tmpfile(); }

void *fopen(const char *path, const char *mode) {
  __cverify_touch(path, 1);
  return tmpfile();
}

void *popen(const char *command, const char *mode) { return fopen(command, mode); }

void *freopen(const char *path, const char *mode, void *stream) {
  __cverify_use_stream(stream);
  return __cverify_fails() ? 0 : stream;
}

static _Bool ask(void *stream) {
  __cverify_use_stream(stream);
  return __VERIFIER_nondet_bool();
}

int fclose(void *stream) {
  __cverify_close_stream(stream);
  return __cverify_fails() ? EOF : 0;
}

int fseek(void *stream, long offset, int origin) {
  __cverify_use_stream(stream);
  return __cverify_fails() ? -1 : 0;
}

int pclose(void *stream) { return fclose(stream) ? -1 : __VERIFIER_nondet_ushort(); }
int fseeko(void *stream, long offset, int origin) { return fseek(stream, offset, origin); }

long ftell(void *stream) {
  __cverify_use_stream(stream);
  return __cverify_fails() ? -1 : __cverify_any_size(0, -1UL / 2);
}

long ftello(void *stream) { return ftell(stream); }

int fileno(void *stream) {
  __cverify_use_stream(stream);
  return __cverify_any_size(0, -1U / 2);
}

int feof(void *stream) { return ask(stream); }
int ferror(void *stream) { return ask(stream); }
void rewind(void *stream) { __cverify_use_stream(stream); }
void clearerr(void *stream) { __cverify_use_stream(stream); }
