void *tmpfile(void) { return __cverify_fails() ? 0 : __cverify_alloc_kept(sizeof(struct __cverify_stream), 1); }

void *fdopen(int descriptor, const char *mode) {
  __cverify_touch(mode, 1);
  struct __cverify_stream *stream = tmpfile();
  if (stream) stream->descriptor = descriptor + 1u;
  return stream;
}

void *fopen(const char *path, const char *mode) {
  __cverify_output_path(path);
  __cverify_touch(mode, 1);
  return tmpfile();
}

void *popen(const char *command, const char *mode) { return fopen(command, mode); }

int fileno(void *given) {
  struct __cverify_stream *stream = given;
  __cverify_use_stream(stream);
  __VERIFIER_atomic_begin();
  if (!stream->descriptor) stream->descriptor = __cverify_any_size(1, -1U / 2);
  int descriptor = (stream->descriptor - 1) & -1U / 2;
  __VERIFIER_atomic_end();
  return descriptor;
}
