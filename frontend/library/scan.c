/* The scanf family (C11 7.21.6.2). From a stream, any number of the conversions succeed, each with any value.
   src/lower/scan.rs makes the same choices for simple formats, and replay relies on that. */
_Bool __cverify_scan_fails(void *);
size_t __cverify_float_length(const char *, size_t);
int __cverify_digit_value(char);

/* Longer than any sensible buffer, and short enough not to wrap around. */
enum { LONGEST_WORD = 1 << 24 };

/* `set` is where the characters in brackets start. */
struct conversion { _Bool stored; size_t width, size, set; char letter, modifier; };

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
    conversion.set = i + 1;
    i += format[i + 1] == '^' ? 3 : 2;
    while (format[i] != ']') i++;
  }
  *at = i;
  return conversion;
}

/* Whether %c, %s or %[ takes the character. It branches on the format alone. */
static _Bool takes(const char *format, char letter, size_t set, unsigned char c) {
  if (letter != '[') return (letter == 'c') | !is_space(c);
  const unsigned char *listed = (const unsigned char *)format;
  _Bool is_negated = listed[set] == '^', is_listed = 0;
  for (size_t first = set + is_negated, i = first; i == first || listed[i] != ']'; i++) {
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

static void store_any(const char *format, struct conversion conversion, void *to) {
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
      __VERIFIER_assume(takes(format, conversion.letter, conversion.set, c));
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
      store_any(format, conversion, to);
      stored++;
    }
  }
  return stored;
}

/* Gives the number of characters that are used, or 0 if they are no number. As in glibc, a prefix with no digit after
   it is a zero, and a value is cut to its target after it is clamped to a long or a long long. */
static size_t read_integer(const char *text, size_t width, struct conversion conversion, unsigned long long *value) {
  char letter = conversion.letter;
  unsigned base = letter == 'i' ? 0 : letter == 'o' ? 8 : (letter | 32) == 'x' ? 16 : 10;
  _Bool is_negative = text[0] == '-', is_signed = letter == 'd' || letter == 'i', is_too_large = 0;
  size_t first = is_negative || text[0] == '+', at = first;
  if ((base == 0 || base == 16) && at < width && text[at] == '0') {
    at++;
    if (at < width && (text[at] | 32) == 'x') at++, base = 16;
    else if (base == 0) base = 8;
  }
  if (base == 0) base = 10;
  unsigned long long magnitude = 0, most = conversion.size == sizeof(long long) ? -1ULL : -1UL, safe = -1ULL / base;
  for (unsigned digit; at < width && (digit = __cverify_digit_value(text[at])) < base; at++) {
    unsigned long long next = magnitude * base + digit;
    is_too_large |= (magnitude > safe) | (next < digit);
    magnitude = next;
  }
  if (is_signed) most = most / 2 + is_negative;
  is_too_large |= magnitude > most;
  __cverify_errno = is_too_large ? ERANGE : __cverify_errno;
  *value = is_too_large ? (is_signed && is_negative ? -most : most) : is_negative ? -magnitude : magnitude;
  return at == first ? 0 : at;
}

/* Gives the number of characters that the conversion uses, or 0 if it does not match. */
static size_t convert(const char *text, const char *format, struct conversion conversion, void *to) {
  char letter = conversion.letter;
  size_t width = conversion.width ? conversion.width : letter == 'c' ? 1 : -1, length = 0;
  if (is_integer(letter)) {
    unsigned long long value;
    length = read_integer(text, width, conversion, &value);
    if (length && conversion.stored) store_integer(to, conversion.size, value);
  } else if (is_floating(letter)) {
    length = __cverify_float_length(text, width);
    /* glibc reads on into these, and what it then makes of them differs from C. */
    char next = length < width ? text[length] | 32 : 0;
    if (length && (next == 'e' || next == 'p' || next == 'x' || next == 'i' || text[length - 1] == ')'))
      __cverify_unsupported("an unfinished floating-point number in sscanf");
    if (length && conversion.stored) store_float(to, conversion.modifier);
  } else {
    for (; length < width && text[length] && takes(format, letter, conversion.set, text[length]); length++)
      if (conversion.stored) ((char *)to)[length] = text[length];
    if (length && conversion.stored && letter != 'c') ((char *)to)[length] = 0;
  }
  return length;
}

int vsscanf(const char *text, const char *format, __builtin_va_list arguments) {
  /* glibc measures the text first. */
  __cverify_read_text(text, -1, 0);
  int stored = 0;
  size_t used = 0;
  for (size_t at = 0; format[at]; at++) {
    char wanted = format[at];
    struct conversion conversion = {0, 0, 0, 0, 0, 0};
    if (wanted == '%') at++, conversion = conversion_at(format, &at);
    char letter = conversion.letter;
    if (letter ? letter != 'c' && letter != '[' && letter != 'n' : is_space(wanted))
      while (is_space(text[used])) used++;
    if (is_space(wanted)) continue;
    void *to = conversion.stored && letter != '%' ? __builtin_va_arg(arguments, void *) : 0;
    if (letter == 'n') {
      if (conversion.stored) store_integer(to, conversion.size, used);
      continue;
    }
    if (!text[used]) return stored ? stored : EOF;
    _Bool is_plain = !letter || letter == '%';
    size_t length = is_plain ? text[used] == wanted : convert(text + used, format, conversion, to);
    if (!length) break;
    used += length;
    stored += !is_plain && conversion.stored;
  }
  return stored;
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
