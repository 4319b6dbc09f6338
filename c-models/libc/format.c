/* The sprintf family, exact for integers, characters and strings. Floating point is in format_float.c. */
size_t strnlen(const char *, size_t);
void *malloc(size_t);

static void put(struct __cverify_sink *sink, char c) {
  if (sink->length + 1 < sink->capacity) sink->to[sink->length] = c;
  sink->length++;
}

void __cverify_pad(struct __cverify_sink *sink, char c, int count) {
  for (; count > 0; count--) put(sink, c);
}

static void put_text(struct __cverify_sink *sink, const struct __cverify_field *field, const char *text, int length) {
  if (!field->left) __cverify_pad(sink, ' ', field->width - length);
  for (int i = 0; i < length; i++) put(sink, text[i]);
  if (field->left) __cverify_pad(sink, ' ', field->width - length);
}

static void put_number(struct __cverify_sink *sink, const struct __cverify_field *field, unsigned long long value, char letter) {
  unsigned base = letter == 'o' ? 8 : (letter | 32) == 'x' ? 16 : 10;
  _Bool prefixed = field->alternate && base == 16 && value != 0;
  char digits[22];
  int count = 0;
  for (; value; value /= base) {
    int digit = value % base;
    digits[count++] = digit < 10 ? '0' + digit : (letter == 'X' ? 'A' : 'a') + digit - 10;
  }
  int least = field->precision < 0 ? 1 : field->precision;
  int zeros = least > count ? least - count : field->alternate && base == 8;
  int spaces = field->width - count - zeros - 2 * prefixed - (field->sign != 0);
  if (field->zeros && !field->left && field->precision < 0 && spaces > 0) {
    zeros += spaces;
    spaces = 0;
  }
  if (!field->left) __cverify_pad(sink, ' ', spaces);
  if (field->sign) put(sink, field->sign);
  if (prefixed) {
    put(sink, '0');
    put(sink, letter);
  }
  __cverify_pad(sink, '0', zeros);
  while (count > 0) put(sink, digits[--count]);
  if (field->left) __cverify_pad(sink, ' ', spaces);
}

static void put_integer(struct __cverify_sink *sink, struct __cverify_field *field, unsigned long long value, char letter) {
  unsigned unused_bits = 64 - 8 * field->size;
  value <<= unused_bits;
  if (letter != 'd' && letter != 'i') {
    field->sign = 0;
  } else if ((long long)value < 0) {
    field->sign = '-';
    value = -value;
  }
  put_number(sink, field, value >> unused_bits, letter);
}

static const char *read_flags(const char *at, struct __cverify_field *field) {
  for (;; at++) {
    if (*at == '-') field->left = 1;
    else if (*at == '0') field->zeros = 1;
    else if (*at == '#') field->alternate = 1;
    else if (*at == '+' || *at == ' ') field->sign = field->sign == '+' ? '+' : *at;
    else return at;
  }
}

static const char *read_count(const char *at, int *count) {
  for (*count = 0; *at >= '0' && *at <= '9'; at++) *count = *count * 10 + (*at - '0');
  return at;
}

static const char *read_size(const char *at, size_t *size) {
  for (;; at++) {
    if (*at == 'h') *size /= 2;
    else if (*at == 'j' || (*at == 'l' && at[-1] == 'l')) *size = sizeof(long long);
    else if (*at == 'l' || *at == 'z' || *at == 't') *size = sizeof(long);
    else return at;
  }
}

int vsnprintf(char *to, size_t capacity, const char *format, __builtin_va_list arguments) {
  struct __cverify_sink sink = {to, capacity, 0};
  for (const char *at = format; *at; at++) {
    if (*at != '%' || *++at == '%') {
      put(&sink, *at);
      continue;
    }
    struct __cverify_field field = {0, 0, 0, 0, 0, -1, sizeof(int)};
    at = read_count(read_flags(at, &field), &field.width);
    if (*at == '*') {
      int width = __builtin_va_arg(arguments, int);
      field.left |= width < 0;
      field.width = width < 0 ? -width : width;
      at++;
    }
    if (*at == '.') at = read_count(at + 1, &field.precision);
    if (*at == '*') {
      field.precision = __builtin_va_arg(arguments, int);
      at++;
    }
    at = read_size(at, &field.size);
    if (*at == 'c' && at[-1] != 'l') {
      char c = __builtin_va_arg(arguments, int);
      put_text(&sink, &field, &c, 1);
    } else if (*at == 's' && at[-1] != 'l') {
      const char *text = __builtin_va_arg(arguments, const char *);
      put_text(&sink, &field, text, strnlen(text, field.precision));
    } else if (*at == 'p') {
      /* Libraries differ, and so do addresses. */
      size_t address = __cverify_guess("the text of an address", (size_t)0);
      field.alternate = 1;
      if (!__builtin_va_arg(arguments, void *) && address) put_text(&sink, &field, "(nil)", 5);
      else put_number(&sink, &field, address, 'x');
    } else if ((*at | 32) >= 'e' && (*at | 32) <= 'g') {
      _Bool is_done = 0;
      __cverify_on_float_conversion(&sink, &field, *at, __builtin_va_arg(arguments, double), &is_done);
      if (!is_done) __cverify_unsupported("this conversion of sprintf");
    } else if (*at != 'd' && *at != 'i' && *at != 'u' && *at != 'o' && (*at | 32) != 'x') {
      __cverify_unsupported("this conversion of sprintf");
    } else if (field.size == sizeof(long long)) {
      put_integer(&sink, &field, __builtin_va_arg(arguments, unsigned long long), *at);
    } else {
      put_integer(&sink, &field, __builtin_va_arg(arguments, unsigned), *at);
    }
  }
  if (capacity > 0) to[sink.length < capacity ? sink.length : capacity - 1] = 0;
  return sink.length;
}

int vsprintf(char *to, const char *format, __builtin_va_list arguments) {
  return vsnprintf(to, (size_t)-1, format, arguments);
}

int snprintf(char *to, size_t capacity, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vsnprintf(to, capacity, format, arguments);
}

int sprintf(char *to, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vsprintf(to, format, arguments);
}

int vasprintf(char **result, const char *format, __builtin_va_list arguments) {
  __builtin_va_list again;
  __builtin_va_copy(again, arguments);
  size_t size = vsnprintf(0, 0, format, arguments) + 1UL;
  char *text = malloc(size);
  if (!text) return -1;
  *result = text;
  return vsnprintf(text, size, format, again);
}

int asprintf(char **result, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  return vasprintf(result, format, arguments);
}
