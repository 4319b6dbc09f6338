/* A stream's indicators, its position and the character that was pushed back (C11 7.21.7.10, 7.21.9, 7.21.10). */
typedef struct __cverify_stream stream_t;
extern void *stdin, *stdout;

enum { FROM_START, FROM_HERE, FROM_END };
/* Reads and writes do not count their bytes. The end of a file may be anywhere. */
enum { UNCOUNTED, KNOWN, ANYWHERE };

static stream_t *or_standard(void *stream, void *standard) { return stream ? stream : standard; }

void __cverify_on_read(void *given, _Bool is_single, int *next) {
  stream_t *stream = or_standard(given, stdin);
  __VERIFIER_atomic_begin();
  if (stream->was_written) (void)__cverify_guess("what a stream gives back of what was written to it", (_Bool)0);
  if (stream->pushed && !is_single) (void)__cverify_guess("what is read after ungetc", (_Bool)0);
  if (stream->pushed && is_single) *next = (unsigned char)(stream->pushed - 1);
  else if (stream->at_end) *next = EOF;
  stream->pushed = 0;
  stream->place = UNCOUNTED;
  __VERIFIER_atomic_end();
}

void __cverify_on_read_end(void *given, _Bool must_end, _Bool may_end) {
  stream_t *stream = or_standard(given, stdin);
  if (!must_end && !(may_end && __VERIFIER_nondet_bool())) return;
  _Bool fails = __cverify_fails();
  __VERIFIER_atomic_begin();
  stream->has_error |= fails & !stream->at_end;
  stream->at_end |= !fails;
  __VERIFIER_atomic_end();
}

void __cverify_on_write(void *given, _Bool fails) {
  stream_t *stream = or_standard(given, stdout);
  __VERIFIER_atomic_begin();
  stream->has_error |= fails;
  stream->was_written = 1;
  stream->place = UNCOUNTED;
  __VERIFIER_atomic_end();
}

static stream_t *enter(void *stream) {
  __cverify_use_stream(stream);
  __VERIFIER_atomic_begin();
  return stream;
}

static long leave(long result) {
  __VERIFIER_atomic_end();
  return result;
}

int feof(void *stream) { return leave(enter(stream)->at_end); }
int ferror(void *stream) { return leave(enter(stream)->has_error); }

void clearerr(void *given) {
  stream_t *stream = enter(given);
  stream->at_end = stream->has_error = 0;
  leave(0);
}

int ungetc(int c, void *given) {
  stream_t *stream = enter(given);
  if (c == EOF) return leave(EOF);
  if (stream->pushed) __cverify_unsupported("pushing back a second character");
  stream->pushed = (unsigned char)c + 1;
  stream->at_end = 0;
  stream->place = UNCOUNTED;
  return leave((unsigned char)c);
}

static void move(stream_t *stream, unsigned char place, long position) {
  __VERIFIER_atomic_begin();
  stream->place = place;
  stream->position = position;
  stream->at_end = 0;
  stream->pushed = 0;
  __VERIFIER_atomic_end();
}

void __cverify_on_reopen(void *stream) {
  move(stream, UNCOUNTED, 0);
  clearerr(stream);
}

int fseek(void *stream, long offset, int origin) {
  __cverify_use_stream(stream);
  if (origin < FROM_START || origin > FROM_END || (origin == FROM_START && offset < 0)) return __cverify_errno = EINVAL, -1;
  if (__cverify_fails()) return -1;
  move(stream, origin == FROM_START ? KNOWN : origin == FROM_END ? ANYWHERE : UNCOUNTED, offset);
  return 0;
}

void rewind(void *stream) {
  fseek(stream, 0, FROM_START);
  clearerr(stream);
}

long ftell(void *given) {
  stream_t *stream = enter(given);
  if (__cverify_fails()) return leave(-1);
  if (stream->place == ANYWHERE && !stream->was_written) stream->position = __cverify_any_size(0, -1UL / 2);
  else if (stream->place != KNOWN) stream->position = __cverify_guess("the position in a stream", 0UL) >> 1;
  stream->place = KNOWN;
  return leave(stream->position);
}

int fseeko(void *stream, long offset, int origin) { return fseek(stream, offset, origin); }
long ftello(void *stream) { return ftell(stream); }

int fgetpos(void *stream, void *to) {
  long position = ftell(stream);
  if (position < 0) return -1;
  __cverify_fill(to, 0, sizeof(long) + 2 * sizeof(int));
  *(long *)to = position;
  return 0;
}

int fsetpos(void *stream, const void *from) { return fseek(stream, *(const long *)from, FROM_START); }
