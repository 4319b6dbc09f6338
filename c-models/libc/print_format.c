/* What printf reads, and how many characters it prints (C11 7.21.6.1). A length is right only if `counts`. */

static unsigned digits_from(unsigned long long value, unsigned long long power) {
  return (value >= power) + (value >= power * 10) + (value >= power * 100) + (value >= power * 1000) + (value >= power * 10000);
}

/* Without a loop or a division. Zero has no digits. */
unsigned __cverify_decimal_digits(unsigned long long value) {
  return digits_from(value, 1) + digits_from(value, 100000) + digits_from(value, 10000000000) + digits_from(value, 1000000000000000);
}

static unsigned significant_bits(unsigned long long value) { return 64 - __builtin_clzll(value | 1) - (value == 0); }

/* A negative width asks for padding on the right. */
size_t __cverify_field_length(size_t length, int width) {
  size_t least = width < 0 ? -(unsigned)width : width;
  return length < least ? least : length;
}

size_t __cverify_integer_length(unsigned long long value, int bits, char letter, int precision, _Bool is_alternate, _Bool has_sign) {
  _Bool is_signed = letter == 'd' || letter == 'i', is_hexadecimal = (letter | 32) == 'x';
  unsigned long long high = value << (64 - bits);
  _Bool is_negative = is_signed & ((long long)high < 0);
  unsigned long long magnitude = (is_negative ? -high : high) >> (64 - bits);
  size_t digits = is_hexadecimal ? (significant_bits(magnitude) + 3) / 4
                  : letter == 'o' ? (significant_bits(magnitude) + 2) / 3 + is_alternate
                                  : __cverify_decimal_digits(magnitude);
  return __cverify_field_length(digits, precision < 0 ? 1 : precision) + (is_negative | (is_signed & has_sign)) +
         2 * (is_alternate & is_hexadecimal & (magnitude != 0));
}

/* glibc prints a null pointer as "(null)", or not at all if that does not fit. */
size_t __cverify_print_text(const char *text, int precision, _Bool counts) {
  size_t most = precision < 0 ? -1UL : (size_t)precision;
  return text ? __cverify_output_text(text, most, counts) : most < 6 ? 0 : 6;
}

/* For floating-point numbers, addresses and the like. */
size_t __cverify_guessed_length(void) { return __cverify_guess("the count of printf", 0u) >> 1; }

static _Bool is_digit(char c) { return (c >= '0') & (c <= '9'); }
static _Bool is_flag(char c) { return (c == '-') | (c == '+') | (c == ' ') | (c == '#') | (c == '\'') | (c == '0'); }
static _Bool is_size(char c) { return (c == 'h') | (c == 'l') | (c == 'L') | (c == 'q') | (c == 'j') | (c == 'z') | (c == 't'); }
static _Bool is_floating(char c) { return (c == 'a') | (c == 'e') | (c == 'f') | (c == 'g'); }
static _Bool is_integer(char c) { return (c == 'd') | (c == 'i') | (c == 'u') | (c == 'o') | (c == 'x') | (c == 'X'); }

static size_t print_wide_text(const int *text, int precision) {
  size_t length = 0;
  while (text && length < (unsigned)precision && text[length]) length++;
  return text ? length : __cverify_print_text(0, precision, 1);
}

static void store_count(void *to, size_t size, size_t count) {
  if (size == 1) *(char *)to = count;
  else if (size == 2) *(short *)to = count;
  else if (size == 4) *(int *)to = count;
  else *(long long *)to = count;
}

size_t __cverify_print_arguments(const char *format, __builtin_va_list arguments, _Bool counts) {
  if (!counts && !__cverify_checks_memory() && !__cverify_checks_races() && !__cverify_checks_uninit()) {
    __cverify_assumption("a format that is no literal has no `%n`");
    return 0;
  }
  size_t count = 0;
  for (const char *at = format; *at; at++) {
    if (*at != '%' || *++at == '%') {
      count += counts;
      continue;
    }
    int width = 0, precision = -1;
    _Bool is_alternate = 0, has_sign = 0;
    size_t size = sizeof(int), length = 1;
    for (; is_flag(*at); at++) is_alternate |= *at == '#', has_sign |= (*at == '+') | (*at == ' ');
    for (; is_digit(*at); at++) width = width * 10 + (*at - '0');
    if (*at == '*') width = __builtin_va_arg(arguments, int), at++;
    if (*at == '.') for (precision = 0, at++; is_digit(*at); at++) precision = precision * 10 + (*at - '0');
    if (*at == '*') precision = __builtin_va_arg(arguments, int), at++;
    for (; is_size(*at); at++) {
      if (*at == 'z' || *at == 't' || (*at == 'l' && at[-1] != 'l')) size = sizeof(long);
      else size = *at == 'h' ? size / 2 : sizeof(long long);
    }
    if (is_integer(*at) || *at == 'c') {
      unsigned long long value = size == sizeof(long long) && *at != 'c' ? __builtin_va_arg(arguments, unsigned long long)
                                                                         : __builtin_va_arg(arguments, unsigned);
      __cverify_output_value(value);
      if (counts && *at != 'c') length = __cverify_integer_length(value, 8 * size, *at, precision, is_alternate, has_sign);
    } else if (*at == 's') {
      const void *text = __builtin_va_arg(arguments, const void *);
      length = at[-1] == 'l' ? print_wide_text(text, precision) : __cverify_print_text(text, precision, counts);
    } else if (*at == 'n') {
      store_count(__builtin_va_arg(arguments, void *), size, counts ? count : __cverify_guessed_length());
      continue;
    } else {
      if (*at == 'p') (void)__builtin_va_arg(arguments, void *);
      else if (is_floating(*at | 32) && at[-1] == 'L') (void)__builtin_va_arg(arguments, long double);
      else if (is_floating(*at | 32)) (void)__builtin_va_arg(arguments, double);
      else if (*at != 'm') __cverify_unsupported("this conversion of printf");
      if (counts) length = __cverify_guessed_length();
    }
    if (counts) count += __cverify_field_length(length, width);
  }
  return count;
}

void __cverify_print_list(const char *format, __builtin_va_list arguments) { __cverify_print_arguments(format, arguments, 0); }

void __cverify_print_format(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  __cverify_print_arguments(format, arguments, 0);
}
