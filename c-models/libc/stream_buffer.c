/* A buffer that the program gives a stream must last while the stream is used, and has any contents (C11 7.21.5.6). */
void __cverify_watch_standard_streams(void);

enum { UNBUFFERED = 2, BUFSIZ = 8192 };
static struct loan { void *stream; char *buffer; } first, second, third;

static void use(struct loan *loan, void *stream, _Bool closes) {
  if (loan->stream != stream || !stream) return;
  __cverify_touch(loan->buffer, 1);
  if (closes) loan->stream = loan->buffer = 0;
}

void __cverify_on_buffered_stream(void *stream, _Bool closes) {
  if (!__cverify_checks_memory()) return;
  __VERIFIER_atomic_begin();
  use(&first, stream, closes);
  use(&second, stream, closes);
  use(&third, stream, closes);
  __VERIFIER_atomic_end();
}

static void lend(void *stream, char *buffer, size_t size) {
  __cverify_watch_standard_streams();
  __cverify_havoc(buffer, size);
  __VERIFIER_atomic_begin();
  if (!first.stream) first = (struct loan){stream, buffer};
  else if (!second.stream) second = (struct loan){stream, buffer};
  else if (!third.stream) third = (struct loan){stream, buffer};
  else __cverify_unsupported("giving more than three streams a buffer");
  __VERIFIER_atomic_end();
}

int setvbuf(void *stream, char *buffer, int mode, size_t size) {
  __cverify_use_stream(stream);
  if (mode < 0 || mode > UNBUFFERED) return EOF;
  if (buffer || mode == UNBUFFERED) __cverify_on_buffered_stream(stream, 1);
  if (buffer && size && mode != UNBUFFERED) lend(stream, buffer, size);
  return 0;
}

void setbuf(void *stream, char *buffer) { setvbuf(stream, buffer, buffer ? 0 : UNBUFFERED, BUFSIZ); }
