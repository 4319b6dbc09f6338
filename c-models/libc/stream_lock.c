/* A recursive lock, for which every other call on the stream waits. An owner is a thread's number plus one. */
void __cverify_watch_standard_streams(void);

static void enter(struct __cverify_stream *stream) {
  unsigned self = __cverify_thread() + 1;
  __cverify_atomic_when(stream->owner == 0 || stream->owner == self);
}

void __cverify_on_lockable_stream(void *stream) {
  enter(stream);
  __VERIFIER_atomic_end();
}

void flockfile(void *given) {
  struct __cverify_stream *stream = given;
  __cverify_watch_standard_streams();
  __cverify_use_stream(stream);
  enter(stream);
  stream->owner = __cverify_thread() + 1;
  stream->depth++;
  __VERIFIER_atomic_end();
}

void funlockfile(void *given) {
  struct __cverify_stream *stream = given;
  __VERIFIER_atomic_begin();
  __cverify_fail_if(stream->owner != __cverify_thread() + 1, "locking", "a stream is unlocked by a thread that does not hold it");
  stream->depth -= stream->depth > 0;
  if (stream->depth == 0) stream->owner = 0;
  __VERIFIER_atomic_end();
}
