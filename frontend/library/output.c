/* Output is dropped, and may fail. */
void __cverify_use_stream(void *), __cverify_print_arguments(const char *, __builtin_va_list);

static int any_length(void) {
  int length = __VERIFIER_nondet_int();
  if (length >= 0) return length;
  __cverify_errno = (unsigned char)length ?: EINVAL;
  return EOF;
}

static int print_to(void *stream) {
  __cverify_use_stream(stream);
  return any_length();
}

void __cverify_touch(const void *start, size_t count) {
  const volatile char *bytes = start;
  if (count == 0) return;
  char first = bytes[0], last = bytes[count - 1];
  (void)first, (void)last;
}

/* Any one of the bytes between the first and the last stands for all of them in a race. */
void __cverify_touch_between(const void *start, size_t count) {
  if (!__cverify_checks_races() || count <= 2) return;
  /* Arbitrary, but no inputs that a replay must supply. */
  unsigned char near;
  size_t far;
  size_t index = count <= 256 ? near : far;
  if (index < count) (void)((const volatile char *)start)[index];
}

/* Finds a missing terminator too, if memory is checked. One expression, since a loop would branch on every character,
   and a short one, since its cost grows fast for a string of unknown length. */
static void read_string(const volatile char *s) {
  if (!__cverify_checks_memory()) {
    __cverify_touch((const char *)s, 1);
    return;
  }
  _Bool is_long = s[0] && s[1] && s[2] && s[3] && s[4] && s[5] && s[6] && s[7] && s[8] && s[9] && s[10] && s[11] &&
                  s[12];
  (void)is_long;
  __cverify_assumption("a printed string of more than 12 characters has a terminator");
}

/* For each %s of a literal format. glibc prints a null pointer as "(null)". */
void __cverify_print_string(const char *text) {
  if (text) read_string(text);
}

int printf(const char *format, ...) { return any_length(); }
int wprintf(const void *format, ...) { return any_length(); }
int fprintf(void *stream, const char *format, ...) { return print_to(stream); }
int dprintf(int descriptor, const char *format, ...) { return any_length(); }
int __printf_chk(int level, const char *format, ...) { return any_length(); }
int __fprintf_chk(void *stream, int level, const char *format, ...) { return print_to(stream); }

int vprintf(const char *format, __builtin_va_list arguments) {
  __cverify_print_arguments(format, arguments);
  return any_length();
}

int vdprintf(int descriptor, const char *format, __builtin_va_list arguments) { return vprintf(format, arguments); }

int vfprintf(void *stream, const char *format, __builtin_va_list arguments) {
  __cverify_use_stream(stream);
  return vprintf(format, arguments);
}

int puts(const char *text) {
  read_string(text);
  return any_length();
}

int fputs(const char *text, void *stream) {
  __cverify_use_stream(stream);
  return puts(text);
}

int putchar(int c) { return __cverify_fails() ? EOF : (unsigned char)c; }

int fputc(int c, void *stream) {
  __cverify_use_stream(stream);
  return putchar(c);
}

int putc(int c, void *stream) { return fputc(c, stream); }
int _IO_putc(int c, void *stream) { return fputc(c, stream); }

size_t fwrite(const void *from, size_t size, size_t count, void *stream) {
  __cverify_use_stream(stream);
  __cverify_touch(from, size * count);
  __cverify_on_output(from, size * count);
  if (size == 0 || count == 0) return 0;
  return __cverify_fails() ? __cverify_any_size(0, count - 1) : count;
}

/* What write, send and their kin do. */
ssize_t __cverify_send(const void *from, size_t count) {
  __cverify_touch(from, count);
  __cverify_on_output(from, count);
  ssize_t written = __VERIFIER_nondet_long();
  __VERIFIER_assume(written == -1 || (written >= 0 && (size_t)written <= count));
  if (written < 0) __cverify_set_errno();
  return written;
}

int fflush(void *stream) {
  if (stream) __cverify_use_stream(stream);
  return __cverify_fails() ? EOF : 0;
}

void perror(const char *text) { __cverify_print_string(text); }
void setbuf(void *stream, char *buffer) {}
int setvbuf(void *stream, char *buffer, int mode, size_t size) { return 0; }
