void *malloc(size_t), free(void *);
void __cverify_use_stream(void *);

int getchar(void) { return __VERIFIER_nondet_bool() ? EOF : __VERIFIER_nondet_uchar(); }

int fgetc(void *stream) {
  __cverify_use_stream(stream);
  return getchar();
}

int getc(void *stream) { return fgetc(stream); }
int _IO_getc(void *stream) { return fgetc(stream); }

size_t __cverify_any_size(size_t least, size_t most) {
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
  any_text(to, __cverify_any_size(1, width ? width : LONGEST_LINE));
  __VERIFIER_assume(to[0] != 0);
}

char *fgets(char *to, int size, void *stream) {
  __cverify_use_stream(stream);
  if (size <= 0) return 0;
  if (__VERIFIER_nondet_bool()) {
    /* After a read error the array is indeterminate (C11 7.21.7.2). */
    __cverify_havoc(to, __cverify_any_size(0, size - 1));
    return 0;
  }
  return any_text(to, __cverify_any_size(size > 1, size - 1));
}

char *gets(char *to) { return __VERIFIER_nondet_bool() ? 0 : any_text(to, __cverify_any_size(0, LONGEST_LINE)); }

/* The buffer may be allocated before the call finds that there is no line. */
ssize_t getdelim(char **line, size_t *capacity, int delimiter, void *stream) {
  __cverify_use_stream(stream);
  if (__VERIFIER_nondet_bool()) return -1;
  size_t length = __cverify_any_size(0, LONGEST_LINE);
  if (!*line || *capacity <= length) {
    char *larger = malloc(length + 1);
    if (!larger) return -1;
    free(*line);
    *line = larger;
    *capacity = length + 1;
  } else {
    /* A new block is arbitrary as it is. */
    __cverify_havoc(*line, length);
  }
  if (length == 0) return -1;
  (*line)[length] = 0;
  return length;
}

ssize_t getline(char **line, size_t *capacity, void *stream) { return getdelim(line, capacity, '\n', stream); }

/* An item that is read in part is not counted, and is indeterminate (C11 7.21.8.1). */
size_t fread(void *to, size_t size, size_t count, void *stream) {
  __cverify_use_stream(stream);
  size_t items = __cverify_any_size(0, size ? count : 0);
  __cverify_havoc(to, (items + (size > 1 && items < count)) * size);
  return items;
}

/* What read, recv and their kin do. */
ssize_t __cverify_receive(void *to, size_t count) {
  if (__cverify_fails()) return -1;
  size_t length = __cverify_any_size(0, count);
  __cverify_havoc(to, length);
  return length;
}
