/* Output is dropped, and may fail. src/lower/print.rs calls the parts of these functions itself, where it can read
   the format or the count is not used. */
size_t __cverify_print_arguments(const char *, __builtin_va_list, _Bool);

int __cverify_print_result(size_t count) {
  __cverify_on_possible_cancellation();
  int choice = __VERIFIER_nondet_int();
  if ((choice >= 0) & (count <= -1U / 2)) return count;
  __cverify_choose_errno(choice);
  /* Any negative number. Whether a buffered stream can fail at this call is not known. */
  return __cverify_guess("a failure of formatted output", 0) | ~(-1U / 2);
}

/* A null stream is the standard output. */
static int finish(void *stream, int result) {
  __cverify_on_write(stream, result < 0);
  return result;
}

int __cverify_printed(size_t count) {
  __cverify_on_standard_stream(1);
  return finish(0, __cverify_print_result(count));
}

int __cverify_printed_to(void *stream, size_t count) {
  __cverify_use_stream(stream);
  return finish(stream, __cverify_print_result(count));
}

int vprintf(const char *format, __builtin_va_list arguments) {
  return __cverify_printed(__cverify_print_arguments(format, arguments, 1));
}

int vfprintf(void *stream, const char *format, __builtin_va_list arguments) {
  return __cverify_printed_to(stream, __cverify_print_arguments(format, arguments, 1));
}

int vdprintf(int descriptor, const char *format, __builtin_va_list arguments) {
  return __cverify_print_result(__cverify_print_arguments(format, arguments, 1));
}

int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return __cverify_printed(__cverify_print_arguments(format, arguments, 1));
}

int fprintf(void *stream, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return __cverify_printed_to(stream, __cverify_print_arguments(format, arguments, 1));
}

int dprintf(int descriptor, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return __cverify_print_result(__cverify_print_arguments(format, arguments, 1));
}

int __printf_chk(int level, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return __cverify_printed(__cverify_print_arguments(format, arguments, 1));
}

int __fprintf_chk(void *stream, int level, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return __cverify_printed_to(stream, __cverify_print_arguments(format, arguments, 1));
}

int wprintf(const int *format, ...) {
  size_t length = 0;
  _Bool is_open = 0, converts = 0;
  for (int c; (c = format[length]); length++) {
    if (is_open && (c == 's' || c == 'S' || c == 'n')) __cverify_unsupported("this conversion of wprintf");
    is_open = is_open ? c < 'A' && c != '%' ? 1 : c == 'l' || c == 'h' : c == '%';
    converts |= is_open;
  }
  return __cverify_printed(converts ? __cverify_guess("the count of wprintf", (unsigned short)0) : length);
}

/* C promises only a result that is not negative. `count` is glibc's. */
int __cverify_put_text(void *stream, size_t count) {
  if (!stream) __cverify_on_standard_stream(1);
  _Bool fails = __cverify_fails();
  __cverify_on_write(stream, fails);
  return fails ? EOF : count & -1U / 2;
}

int __cverify_put_line(size_t count) { return __cverify_put_text(0, count); }
int puts(const char *text) { return __cverify_put_line(__cverify_output_text(text, -1, 1) + 1); }

int fputs(const char *text, void *stream) {
  __cverify_output_text(text, -1, 0);
  __cverify_use_stream(stream);
  return __cverify_put_text(stream, 1);
}

/* Replay shows the character. */
void __cverify_output_character(unsigned char c) { __cverify_output_value(c); }

static int put(unsigned char c, void *stream) {
  __cverify_output_character(c);
  _Bool fails = __cverify_fails();
  __cverify_on_write(stream, fails);
  return fails ? EOF : c;
}

int putchar(int c) {
  __cverify_on_standard_stream(1);
  return put(c, 0);
}

int fputc(int c, void *stream) {
  __cverify_use_stream(stream);
  return put(c, stream);
}

int putc(int c, void *stream) { return fputc(c, stream); }
int _IO_putc(int c, void *stream) { return fputc(c, stream); }

size_t fwrite(const void *from, size_t size, size_t count, void *stream) {
  __cverify_use_stream(stream);
  __cverify_output_bytes(from, size * count);
  if (size == 0 || count == 0) return 0;
  _Bool fails = __cverify_fails();
  __cverify_on_write(stream, fails);
  return fails ? __cverify_any_size(0, count - 1) : count;
}

/* What write, send and their kin do. */
ssize_t __cverify_send(const void *from, size_t count) {
  __cverify_output_bytes(from, count);
  ssize_t written = __VERIFIER_nondet_long();
  __VERIFIER_assume(written == -1 || (written >= 0 && (size_t)written <= count));
  if (written < 0) __cverify_set_errno();
  return written;
}

int fflush(void *stream) {
  if (stream) __cverify_use_stream(stream);
  if (!__cverify_fails()) return 0;
  __cverify_on_write(stream, 1);
  return EOF;
}

void perror(const char *text) {
  __cverify_on_standard_stream(2);
  if (text) __cverify_output_text(text, -1, 0);
}
