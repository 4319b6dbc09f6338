/* The strings that printf reads, where the front end cannot tell them from a literal format. */
void __cverify_print_string(const char *);

/* As many characters as are read of a string without a precision. */
enum { MOST_READ = 13 };

static _Bool is_digit(char c) { return (c >= '0') & (c <= '9'); }
static _Bool is_flag(char c) { return (c == '-') | (c == '+') | (c == ' ') | (c == '#') | (c == '\''); }
static _Bool is_size(char c) { return (c == 'h') | (c == 'l') | (c == 'L') | (c == 'q') | (c == 'j') | (c == 'z') | (c == 't'); }
static _Bool is_floating(char c) { return (c == 'a') | (c == 'e') | (c == 'f') | (c == 'g'); }

static void read_prefix(const char *text, int precision) {
  if (precision < 0 || precision >= MOST_READ) __cverify_print_string(text);
  else for (int i = 0; text && i < precision && text[i];) i++;
}

void __cverify_print_arguments(const char *format, __builtin_va_list arguments) {
  if (!__cverify_checks_memory()) return;
  for (const char *at = format; *at; at++) {
    if (*at != '%') continue;
    int precision = -1;
    size_t size = sizeof(int);
    for (at++; is_flag(*at) || is_digit(*at);) at++;
    if (*at == '*') (void)__builtin_va_arg(arguments, int), at++;
    if (*at == '.') for (precision = 0, at++; is_digit(*at); at++) precision = precision * 10 + (*at - '0');
    if (*at == '*') precision = __builtin_va_arg(arguments, int), at++;
    for (; is_size(*at); at++) {
      if (*at == 'z' || *at == 't' || (*at == 'l' && at[-1] != 'l')) size = sizeof(long);
      else if (*at != 'h') size = sizeof(long long);
    }
    if (!*at) return;
    if (*at == '%' || *at == 'm') continue;
    if (*at == 'n') __cverify_unsupported("`%n` in a format");
    else if (*at == '$' || is_digit(*at)) __cverify_unsupported("a numbered argument in a format");
    else if (*at == 's') read_prefix(__builtin_va_arg(arguments, const char *), precision);
    else if (*at == 'p') (void)__builtin_va_arg(arguments, void *);
    else if (is_floating(*at | 32) && at[-1] == 'L') (void)__builtin_va_arg(arguments, long double);
    else if (is_floating(*at | 32)) (void)__builtin_va_arg(arguments, double);
    else if (size == sizeof(long long)) (void)__builtin_va_arg(arguments, long long);
    else (void)__builtin_va_arg(arguments, int);
  }
}

void __cverify_print_format(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  __cverify_print_arguments(format, arguments);
}
