_Bool __cverify_is_standard(void *), __cverify_is_closed_standard(void *);
void __cverify_watch_standard_streams(void);

void __cverify_on_closable_stream(void *stream) {
  if (__cverify_checks_memory()) __cverify_fail_if(__cverify_is_closed_standard(stream), "memory", "a closed stream is used");
}

/* Freeing it lets the memory check find any later use. */
static void end(struct __cverify_stream *stream) {
  __cverify_watch_standard_streams();
  __cverify_on_buffered_stream(stream, 1);
  if (!__cverify_checks_memory()) return;
  if (__cverify_is_standard(stream)) stream->is_closed = 1;
  else __cverify_free(stream);
}

int fclose(void *stream) {
  __cverify_use_stream(stream);
  end(stream);
  return __cverify_fails() ? EOF : 0;
}

int pclose(void *stream) { return fclose(stream) ? -1 : __VERIFIER_nondet_ushort(); }

/* The stream is closed first, and stays so if the file does not open (C11 7.21.5.4). */
void *freopen(const char *path, const char *mode, void *stream) {
  __cverify_use_stream(stream);
  if (path) __cverify_output_path(path);
  __cverify_touch(mode, 1);
  if (__cverify_fails()) return end(stream), (void *)0;
  __cverify_on_buffered_stream(stream, 1);
  __cverify_on_reopen(stream);
  return stream;
}
