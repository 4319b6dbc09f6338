/* Where a floating-point number ends is exact (C11 7.22.1.3). Its value is a guess. */
int isspace(int), __cverify_digit_value(char);

static char lower_at(const char *text, size_t at, size_t width) {
  char c = at < width ? text[at] : 0;
  return c >= 'A' && c <= 'Z' ? c | 32 : c;
}

static _Bool has_word(const char *text, size_t at, size_t width, const char *word) {
  for (size_t i = 0; word[i]; i++)
    if (lower_at(text, at + i, width) != word[i]) return 0;
  return 1;
}

static size_t after_digits(const char *text, size_t at, size_t width, int base) {
  while (__cverify_digit_value(lower_at(text, at, width)) < base) at++;
  return at;
}

static size_t after_sign(const char *text, size_t at, size_t width) {
  char c = lower_at(text, at, width);
  return at + (c == '+' || c == '-');
}

/* 0 if there is no digit. */
static size_t after_number(const char *text, size_t first, size_t width, int base) {
  size_t at = after_digits(text, first, width, base);
  _Bool has_point = lower_at(text, at, width) == '.';
  if (has_point) at = after_digits(text, at + 1, width, base);
  if (at == first + has_point) return 0;
  if (lower_at(text, at, width) != (base == 16 ? 'p' : 'e')) return at;
  size_t exponent = after_sign(text, at + 1, width), end = after_digits(text, exponent, width, 10);
  return end == exponent ? at : end;
}

size_t __cverify_float_length(const char *text, size_t width) {
  size_t at = after_sign(text, 0, width);
  if (has_word(text, at, width, "inf")) return at + (has_word(text, at, width, "infinity") ? 8 : 3);
  if (has_word(text, at, width, "nan")) {
    if (lower_at(text, at + 3, width) == '(') __cverify_unsupported("a NaN with a payload");
    return at + 3;
  }
  size_t end = has_word(text, at, width, "0x") ? after_number(text, at + 2, width, 16) : 0;
  return end ? end : after_number(text, at, width, 10);
}

/* Says whether there is a number. */
static _Bool parse(const char *text, char **end) {
  /* Fewer digits than these, with no exponent, are in the range of every type. */
  enum { SAFE_DIGITS = 28 };
  size_t start = 0;
  while (isspace((unsigned char)text[start])) start++;
  size_t length = __cverify_float_length(text + start, -1);
  _Bool may_not_fit = length >= SAFE_DIGITS;
  for (size_t i = start; i < start + length; i++) may_not_fit |= ((text[i] | 32) == 'e') | ((text[i] | 32) == 'p');
  if (may_not_fit) __cverify_errno = __cverify_guess("whether a number is in range", (char)0) ? ERANGE : __cverify_errno;
  if (end) *end = (char *)text + (length ? start + length : 0);
  return length;
}

double strtod(const char *text, char **end) { return parse(text, end) ? __cverify_guess("the result of strtod", 0.0) : 0; }
float strtof(const char *text, char **end) { return parse(text, end) ? __cverify_guess("the result of strtof", 0.0f) : 0; }
long double strtold(const char *text, char **end) { return parse(text, end) ? __cverify_guess("the result of strtold", 0.0L) : 0; }
double atof(const char *text) { return strtod(text, 0); }
