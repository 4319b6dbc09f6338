/* The scanf family (C11 7.21.6.2). From a stream, any number of the conversions succeed, each with any value.
   src/lower/scan.rs makes the same choices for simple formats, and replay relies on that. */
_Bool __cverify_scan_fails(void *);
size_t __cverify_float_length(const char *, size_t);
int __cverify_digit_value(char);

/* Longer than any sensible buffer, and short enough not to wrap around. */
enum { LONGEST_WORD = 1 << 24 };

/* `set` is where the characters in brackets start. */
struct conversion { _Bool stored; size_t width, size; const char *set; char letter, modifier; };

static _Bool is_space(char c) { return (c == ' ') | ((c >= '\t') & (c <= '\r')); }
static _Bool is_integer(char c) { return (c == 'd') | (c == 'i') | (c == 'u') | (c == 'o') | (c == 'x') | (c == 'X'); }
static _Bool is_floating(char c) { return ((c | 32) == 'a') | (((c | 32) >= 'e') & ((c | 32) <= 'g')); }
static _Bool is_text(char c) { return (c == 'c') | (c == 's') | (c == '['); }

/* Reads what follows a percent sign, and leaves `at` on its last character. */
static struct conversion conversion_at(const char *format, size_t *at) {
  size_t i = *at;
  struct conversion conversion = {format[i] != '*', 0, sizeof(int), 0, 0, 0};
  if (!conversion.stored) i++;
  while (format[i] >= '0' && format[i] <= '9') conversion.width = conversion.width * 10 + (format[i++] - '0');
  for (;; conversion.modifier = format[i++]) {
    if (format[i] == 'h') conversion.size /= 2;
    else if (format[i] == 'j' || format[i] == 'L' || (format[i] == 'l' && format[i - 1] == 'l')) conversion.size = sizeof(long long);
    else if (format[i] == 'l' || format[i] == 'z' || format[i] == 't') conversion.size = sizeof(long);
    else break;
  }
  char letter = conversion.letter = format[i];
  if (is_text(letter) ? conversion.modifier : !is_integer(letter) && !is_floating(letter) && letter != 'n' && letter != '%')
    __cverify_unsupported("this conversion of scanf");
  if (letter == '[') {
    conversion.set = format + i + 1;
    i += format[i + 1] == '^' ? 3 : 2;
    while (format[i] != ']') i++;
  }
  *at = i;
  return conversion;
}

/* Whether %c, %s or %[ takes the character. It branches on the format alone. */
static _Bool takes(char letter, const char *set, unsigned char c) {
  if (letter != '[') return (letter == 'c') | !is_space(c);
  const unsigned char *listed = (const unsigned char *)set;
  _Bool is_negated = listed[0] == '^', is_listed = 0;
  for (size_t first = is_negated, i = first; i == first || listed[i] != ']'; i++) {
    if (listed[i] == '-' && i > first && listed[i + 1] != ']' && listed[i - 1] <= listed[i + 1])
      is_listed |= (c >= listed[i - 1]) & (c <= listed[i + 1]);
    else
      is_listed |= c == listed[i];
  }
  return is_listed != is_negated;
}

static void store_integer(void *to, size_t size, unsigned long long value) {
  if (size == 1) *(char *)to = value;
  else if (size == 2) *(short *)to = value;
  else if (size == 4) *(int *)to = value;
  else *(long long *)to = value;
}

static void store_float(void *to, char modifier) {
  if (modifier == 'L') *(long double *)to = __cverify_guess("a number that scanf converts", 0.0L);
  else if (modifier) *(double *)to = __cverify_guess("a number that scanf converts", 0.0);
  else *(float *)to = __cverify_guess("a number that scanf converts", 0.0f);
}

static void store_any(struct conversion conversion, void *to) {
  if (is_integer(conversion.letter)) {
    if (conversion.size == 1) *(char *)to = __VERIFIER_nondet_char();
    else if (conversion.size == 2) *(short *)to = __VERIFIER_nondet_short();
    else if (conversion.size == 4) *(int *)to = __VERIFIER_nondet_int();
    else *(long long *)to = __VERIFIER_nondet_longlong();
  } else if (is_floating(conversion.letter)) {
    store_float(to, conversion.modifier);
  } else if (conversion.letter == 'c') {
    if (conversion.width) __cverify_havoc(to, conversion.width);
    else *(char *)to = __VERIFIER_nondet_char();
  } else {
    __cverify_makes_long_text();
    size_t length = __cverify_any_size(1, conversion.width ? conversion.width : LONGEST_WORD);
    /* First, so that an overrun is found without the loop. */
    ((char *)to)[length] = 0;
    for (size_t i = 0; i < length; i++) {
      char c = __VERIFIER_nondet_char();
      __VERIFIER_assume(takes(conversion.letter, conversion.set, c));
      ((char *)to)[i] = c;
    }
  }
}

/* A null stream is the standard input. */
static int scan_any(void *stream, const char *format, __builtin_va_list arguments) {
  if (__cverify_scan_fails(stream)) return EOF;
  int stored = 0;
  _Bool is_first = 1;
  for (size_t at = 0; format[at]; at++) {
    if (format[at] != '%') {
      is_first &= is_space(format[at]);
      continue;
    }
    at++;
    struct conversion conversion = conversion_at(format, &at);
    /* These match whatever comes, so at the start they fail only with EOF. */
    _Bool is_sure = is_first && (conversion.letter == 'c' || conversion.letter == 's');
    is_first = 0;
    if (conversion.letter == '%' || !conversion.stored) continue;
    if (!is_sure && __VERIFIER_nondet_bool()) break;
    void *to = __builtin_va_arg(arguments, void *);
    if (conversion.letter == 'n') {
      store_integer(to, conversion.size, __cverify_guess("how many characters scanf has read", 0u) >> 1);
    } else {
      store_any(conversion, to);
      stored++;
    }
  }
  return stored;
}

/* Gives the number of characters that are used, or 0 if they are no number. As in glibc, a prefix with no digit after
   it is a zero, and a value is cut to its target after it is clamped to a long or a long long. */
static size_t read_integer(const char *text, size_t width, char letter, size_t size, _Bool stores, void *to) {
  _Bool is_negative = text[0] == '-', is_signed = letter == 'd' || letter == 'i', is_too_large = 0;
  _Bool is_hexadecimal = (letter | 32) == 'x';
  size_t first = is_negative | (text[0] == '+'), at = first;
  _Bool has_zero = (letter == 'i' || is_hexadecimal) && at < width && text[at] == '0';
  _Bool has_prefix = has_zero && at + 1 < width && (text[at + 1] | 32) == 'x';
  at += has_zero + has_prefix;
  unsigned base = is_hexadecimal || has_prefix ? 16 : letter == 'o' || has_zero ? 8 : 10;
  unsigned long long magnitude = 0, most = size == sizeof(long long) ? -1ULL : -1UL;
  unsigned long long safe = base == 16 ? -1ULL / 16 : base == 8 ? -1ULL / 8 : -1ULL / 10;
  for (unsigned digit; at < width && (digit = __cverify_digit_value(text[at])) < base; at++) {
    unsigned long long next = (base == 16 ? magnitude << 4 : base == 8 ? magnitude << 3 : magnitude * 10) + digit;
    is_too_large |= (magnitude > safe) | (next < digit);
    magnitude = next;
  }
  if (is_signed) most = most / 2 + is_negative;
  is_too_large |= magnitude > most;
  __cverify_errno = is_too_large ? ERANGE : __cverify_errno;
  if (at == first) return 0;
  if (stores) store_integer(to, size, is_too_large ? (is_signed && is_negative ? -most : most) : is_negative ? -magnitude : magnitude);
  return at;
}

static size_t read_float(const char *text, size_t width, char modifier, _Bool stores, void *to) {
  size_t length = __cverify_float_length(text, width);
  /* glibc reads on into these, and what it then makes of them differs from C. */
  char next = length < width ? text[length] | 32 : 0;
  if (length && (next == 'e' || next == 'p' || next == 'x' || next == 'i'))
    __cverify_unsupported("an unfinished floating-point number in sscanf");
  if (length && stores) store_float(to, modifier);
  return length;
}

/* A directive takes how many characters are used, and gives that after it, or else one of these. */
enum { TEXT_ENDS = EOF, NO_MATCH = -2 };

ssize_t __cverify_scan_spaces(const char *text, ssize_t used) {
  size_t at = used;
  while (is_space(text[at])) at++;
  return at;
}

ssize_t __cverify_scan_plain(const char *text, ssize_t used, char wanted) {
  char found = text[used];
  return !found ? TEXT_ENDS : found == wanted ? used + 1 : NO_MATCH;
}

/* The parameters are scalars, so that a literal format leaves only the code that it needs. */
ssize_t __cverify_scan_field(const char *text, ssize_t used, char letter, char modifier, size_t size, size_t width,
                             const char *set, _Bool stores, void *to) {
  if (letter == 'n') {
    if (stores) store_integer(to, size, used);
    return used;
  }
  size_t start = letter == 'c' || letter == '[' ? used : __cverify_scan_spaces(text, used);
  if (letter == '%') return __cverify_scan_plain(text, start, '%');
  if (!text[start]) return TEXT_ENDS;
  size_t most = width ? width : letter == 'c' ? 1 : -1, length = 0;
  if (is_integer(letter)) {
    length = read_integer(text + start, most, letter, size, stores, to);
  } else if (is_floating(letter)) {
    length = read_float(text + start, most, modifier, stores, to);
  } else {
    for (char c; length < most && (c = text[start + length]) && takes(letter, set, c); length++)
      if (stores) ((char *)to)[length] = c;
    if (length && stores && letter != 'c') ((char *)to)[length] = 0;
  }
  return length ? (ssize_t)(start + length) : NO_MATCH;
}

/* glibc measures the text first. */
ssize_t __cverify_scan_start(const char *text) { return __cverify_read_text(text, -1, 0), 0; }
int __cverify_scan_result(ssize_t used, int stored) { return used == TEXT_ENDS && stored == 0 ? EOF : stored; }

int vsscanf(const char *text, const char *format, __builtin_va_list arguments) {
  int stored = 0;
  ssize_t used = __cverify_scan_start(text);
  for (size_t at = 0; used >= 0 && format[at]; at++) {
    if (format[at] != '%') {
      used = is_space(format[at]) ? __cverify_scan_spaces(text, used) : __cverify_scan_plain(text, used, format[at]);
      continue;
    }
    at++;
    struct conversion c = conversion_at(format, &at);
    _Bool stores = c.stored && c.letter != '%';
    void *to = stores ? __builtin_va_arg(arguments, void *) : 0;
    used = __cverify_scan_field(text, used, c.letter, c.modifier, c.size, c.width, c.set, stores, to);
    stored += stores && c.letter != 'n' && used >= 0;
  }
  return __cverify_scan_result(used, stored);
}

int vscanf(const char *format, __builtin_va_list arguments) { return scan_any(0, format, arguments); }

int vfscanf(void *stream, const char *format, __builtin_va_list arguments) {
  __cverify_use_stream(stream);
  return scan_any(stream, format, arguments);
}

int __isoc99_vscanf(const char *format, __builtin_va_list arguments) { return vscanf(format, arguments); }
int __isoc99_vfscanf(void *stream, const char *format, __builtin_va_list arguments) { return vfscanf(stream, format, arguments); }
int __isoc99_vsscanf(const char *text, const char *format, __builtin_va_list arguments) { return vsscanf(text, format, arguments); }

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
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vsscanf(text, format, arguments);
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
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vsscanf(text, format, arguments);
}

/* A driver's sscanf, whose text comes from a user and is arbitrary. */
int __cverify_scan_user_text(const char *text, const char *format, ...) {
  __cverify_assumption("sscanf ignores its text: it reads any values");
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vscanf(format, arguments);
}
