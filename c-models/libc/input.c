void free(void *);

/* A null stream is the standard input. The result is a character that was pushed back, EOF or ANY_CHARACTER. */
static int known_next(void *stream, _Bool is_single) {
  int next = ANY_CHARACTER;
  if (!stream) __cverify_on_standard_stream(0);
  __cverify_on_read(stream, is_single, &next);
  return next;
}

static void end_if(_Bool ends, void *stream) {
  __cverify_on_failed_input(ends);
  __cverify_on_read_end(stream, ends, 0);
}

/* Whether a call that reads several characters gets none. */
static _Bool gets_nothing(void *stream) {
  _Bool is_over = known_next(stream, 0) == EOF;
  is_over |= __VERIFIER_nondet_bool();
  end_if(is_over, stream);
  return is_over;
}

/* scanf looks one character past what it converts. */
_Bool __cverify_scan_fails(void *stream) {
  _Bool fails = gets_nothing(stream);
  __cverify_on_read_end(stream, 0, 1);
  return fails;
}

static int get(void *stream) {
  int next = known_next(stream, 1);
  int c = next != ANY_CHARACTER ? next : __VERIFIER_nondet_bool() ? EOF : __VERIFIER_nondet_uchar();
  end_if(c == EOF, stream);
  return c;
}

int getchar(void) { return get(0); }

int fgetc(void *stream) {
  __cverify_use_stream(stream);
  return get(stream);
}

int getc(void *stream) { return fgetc(stream); }
int _IO_getc(void *stream) { return fgetc(stream); }

/* Longer than any sensible buffer, and short enough not to wrap around. */
enum { LONGEST_LINE = 1 << 24 };

/* The terminator comes first, so that an overrun is found without the loop. */
static void any_line(char *to, size_t length, size_t end) {
  __cverify_makes_long_text();
  to[end] = 0;
  for (size_t i = 0; i < length; i++) {
    char c = __VERIFIER_nondet_char();
    to[i] = c ^ (c == '\n');
  }
}

char *fgets(char *to, int size, void *stream) {
  __cverify_use_stream(stream);
  if (size <= 0) return 0;
  if (size == 1) return *to = 0, to;
  if (gets_nothing(stream)) {
    /* After a read error the array is indeterminate (C11 7.21.7.2). */
    __cverify_havoc(to, __cverify_any_size(0, size - 1));
    return 0;
  }
  size_t length = __cverify_any_size(1, size - 1);
  any_line(to, length - 1, length);
  char last = to[length - 1] = __VERIFIER_nondet_char();
  end_if((last != '\n') & (length < size - 1), stream);
  return to;
}

char *gets(char *to) {
  if (gets_nothing(0)) return 0;
  size_t length = __cverify_any_size(0, LONGEST_LINE);
  any_line(to, length, length);
  __cverify_on_read_end(0, 0, 1);
  return to;
}

/* The buffer may be allocated before the call finds that there is no line. */
ssize_t getdelim(char **line, size_t *capacity, int delimiter, void *stream) {
  __cverify_use_stream(stream);
  _Bool is_over = gets_nothing(stream);
  size_t length = is_over ? 0 : __cverify_any_size(1, LONGEST_LINE);
  if (is_over && __VERIFIER_nondet_bool()) return -1;
  if (!*line || *capacity <= length) {
    if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) {
      __cverify_errno = ENOMEM;
      return -1;
    }
    char *larger = __cverify_alloc_filled(length + 1);
    free(*line);
    *line = larger;
    *capacity = length + 1;
  } else {
    __cverify_havoc(*line, length);
  }
  if (is_over) return -1;
  /* No loop over the characters, since no leak could be ruled out after it. */
  __cverify_makes_long_text();
  (*line)[length] = 0;
  end_if((*line)[length - 1] != (char)delimiter, stream);
  return length;
}

ssize_t getline(char **line, size_t *capacity, void *stream) { return getdelim(line, capacity, '\n', stream); }

/* An item that is read in part is not counted, and is indeterminate (C11 7.21.8.1). */
size_t fread(void *to, size_t size, size_t count, void *stream) {
  __cverify_use_stream(stream);
  if (size == 0 || count == 0 || known_next(stream, 0) == EOF) return 0;
  size_t items = __cverify_any_size(0, count);
  __cverify_havoc(to, (items + (size > 1 && items < count)) * size);
  end_if(items < count, stream);
  return items;
}

/* What read, recv and their kin do. */
ssize_t __cverify_receive(void *to, size_t count) {
  if (__cverify_fails()) return -1;
  size_t length = __cverify_any_size(0, count);
  __cverify_havoc(to, length);
  return length;
}
