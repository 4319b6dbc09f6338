/* The scanf family: any number of the conversions succeed, each with any value.
   src/lower/scan.rs makes the same choices for simple formats, and replay relies on that. */
void __cverify_scan_word(char *, size_t), __cverify_use_stream(void *);

struct conversion { _Bool stored; size_t width, size; char letter; };

/* Reads what follows a percent sign, and leaves `at` on its last character. */
static struct conversion conversion_at(const char *format, size_t *at) {
  size_t i = *at;
  struct conversion conversion = {format[i] != '*', 0, sizeof(int), 0};
  if (!conversion.stored) i++;
  while (format[i] >= '0' && format[i] <= '9') conversion.width = conversion.width * 10 + (format[i++] - '0');
  for (;; i++) {
    if (format[i] == 'h') conversion.size /= 2;
    else if (format[i] == 'j' || (format[i] == 'l' && format[i - 1] == 'l')) conversion.size = sizeof(long long);
    else if (format[i] == 'l' || format[i] == 'z' || format[i] == 't') conversion.size = sizeof(long);
    else break;
  }
  conversion.letter = format[i];
  if (conversion.letter == '[') {
    i += format[i + 1] == '^' ? 3 : 2;
    while (format[i] != ']') i++;
  }
  *at = i;
  return conversion;
}

static void store(struct conversion conversion, void *to) {
  switch (conversion.letter) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X':
    if (conversion.size == 1) *(char *)to = __VERIFIER_nondet_char();
    else if (conversion.size == 2) *(short *)to = __VERIFIER_nondet_short();
    else if (conversion.size == 4) *(int *)to = __VERIFIER_nondet_int();
    else *(long long *)to = __VERIFIER_nondet_longlong();
    break;
  case 'c':
    if (conversion.width) __cverify_havoc(to, conversion.width);
    else *(char *)to = __VERIFIER_nondet_char();
    break;
  case 's': case '[':
    __cverify_scan_word(to, conversion.width);
    break;
  default:
    __cverify_unsupported("this conversion of scanf");
  }
}

int vscanf(const char *format, __builtin_va_list arguments) {
  if (__VERIFIER_nondet_bool()) return EOF;
  int stored = 0;
  for (size_t at = 0; format[at]; at++) {
    if (format[at] != '%') continue;
    at++;
    struct conversion conversion = conversion_at(format, &at);
    if (conversion.letter == '%' || !conversion.stored) continue;
    if (__VERIFIER_nondet_bool()) break;
    store(conversion, __builtin_va_arg(arguments, void *));
    stored++;
  }
  return stored;
}

int vfscanf(void *stream, const char *format, __builtin_va_list arguments) {
  __cverify_use_stream(stream);
  return vscanf(format, arguments);
}

int scanf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vscanf(format, arguments);
}

int fscanf(void *stream, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vfscanf(stream, format, arguments);
}

int sscanf(const char *text, const char *format, ...) {
  __cverify_assumption("sscanf ignores its text: it reads any values");
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vscanf(format, arguments);
}

int __isoc99_scanf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vscanf(format, arguments);
}

int __isoc99_fscanf(void *stream, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vfscanf(stream, format, arguments);
}

int __isoc99_sscanf(const char *text, const char *format, ...) {
  __cverify_assumption("sscanf ignores its text: it reads any values");
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vscanf(format, arguments);
}
