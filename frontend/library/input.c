void *realloc(void *, size_t);
void __cverify_use_stream(void *);

int getchar(void) { return __VERIFIER_nondet_bool() ? EOF : __VERIFIER_nondet_uchar(); }

int fgetc(void *stream) {
  __cverify_use_stream(stream);
  return getchar();
}

int getc(void *stream) { return fgetc(stream); }
int _IO_getc(void *stream) { return fgetc(stream); }

static size_t any_size(size_t least, size_t most) {
  size_t size = __VERIFIER_nondet_ulong();
  __VERIFIER_assume(size >= least && size <= most);
  return size;
}

static char *any_text(char *to, size_t length) {
  __cverify_havoc(to, length);
  to[length] = 0;
  return to;
}

/* Longer than any sensible buffer, and short enough not to wrap around. */
enum { LONGEST_LINE = 1 << 24 };

/* What %s stores: a word of at most `width` characters, or of any length if that is 0. */
void __cverify_scan_word(char *to, size_t width) {
  any_text(to, any_size(1, width ? width : LONGEST_LINE));
  __VERIFIER_assume(to[0] != 0);
}

char *fgets(char *to, int size, void *stream) {
  __cverify_use_stream(stream);
  if (size <= 0 || __VERIFIER_nondet_bool()) return 0;
  return any_text(to, any_size(size > 1, size - 1));
}

char *gets(char *to) { return __VERIFIER_nondet_bool() ? 0 : any_text(to, any_size(0, LONGEST_LINE)); }

ssize_t getline(char **line, size_t *capacity, void *stream) {
  __cverify_use_stream(stream);
  if (__VERIFIER_nondet_bool()) return -1;
  size_t length = any_size(1, LONGEST_LINE);
  if (!*line || *capacity <= length) {
    char *larger = realloc(*line, length + 1);
    if (!larger) return -1;
    *line = larger;
    *capacity = length + 1;
  }
  any_text(*line, length);
  return length;
}

static size_t any_items(void *to, size_t size, size_t count) {
  size_t items = any_size(0, size ? count : 0);
  __cverify_havoc(to, items * size);
  return items;
}

size_t fread(void *to, size_t size, size_t count, void *stream) {
  __cverify_use_stream(stream);
  return any_items(to, size, count);
}

ssize_t read(int descriptor, void *to, size_t count) {
  if (__VERIFIER_nondet_bool()) {
    __cverify_set_errno();
    return -1;
  }
  return any_items(to, 1, count);
}
