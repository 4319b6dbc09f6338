/* A stream has no contents: reading gives anything, and what is written is dropped. */
static int standard_streams[3];
void *stdin = &standard_streams[0], *stdout = &standard_streams[1], *stderr = &standard_streams[2];

void __cverify_use_stream(void *stream) {
  __cverify_fail_if(!stream, "memory", "a null stream is used");
  if (__cverify_checks_memory() && stream) (void)*(volatile int *)stream;
}

/* Freeing it lets the memory check find any later use. */
void __cverify_close_stream(void *stream) {
  __cverify_use_stream(stream);
  int *standard = standard_streams;
  _Bool is_standard = (stream == standard) | (stream == standard + 1) | (stream == standard + 2);
  if (__cverify_checks_memory() && !is_standard) __cverify_free(stream);
}
