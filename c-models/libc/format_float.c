/* sprintf's %f, %e and %g. They are exact for a double whose whole part has 63 bits and whose fraction has 120, and the
   text of any other is a guess between the least and the greatest length. */
enum { MOST_DIGITS = 40, LIMB_BITS = 60 };

/* The first digit is a 0 that takes a carry, and `point` digits stand before the decimal point. */
struct decimal { char digits[2 * MOST_DIGITS + 2]; int count, point; unsigned long long high, low; };
struct text { char characters[2 * MOST_DIGITS + 8]; int length; };

/* A call that passes a floating-point number to a variadic function links this file. */
void __cverify_passes_float(void) {}

static _Bool split(struct decimal *number, double size) {
  if (!(size < 0x1p63) || (size != 0 && size < 0x1p-67)) return 0;
  unsigned long long whole = size;
  double fraction = (size - whole) * 0x1p60;
  number->high = fraction;
  number->low = (fraction - number->high) * 0x1p60;
  number->point = 1;
  for (unsigned long long rest = whole; rest; rest /= 10) number->point++;
  for (int place = number->count = number->point; place > 0; whole /= 10) number->digits[--place] = whole % 10;
  return 1;
}

static int digit(struct decimal *number, int place) {
  for (unsigned long long mask = (1ULL << LIMB_BITS) - 1; number->count <= place; number->high &= mask) {
    number->low *= 10;
    number->high = number->high * 10 + (number->low >> LIMB_BITS);
    number->low &= mask;
    number->digits[number->count++] = number->high >> LIMB_BITS;
  }
  return number->digits[place];
}

/* To nearest, and to even from half way. */
static void round_before(struct decimal *number, int place) {
  int first = digit(number, place);
  _Bool has_more = number->high || number->low || number->digits[place - 1] % 2;
  for (int later = place + 1; later < number->count; later++) has_more |= number->digits[later] != 0;
  if (first + has_more <= 5) return;
  while (++number->digits[--place] == 10) number->digits[place] = 0;
}

static void append(struct text *text, char c) { text->characters[text->length++] = c; }

static void write_number(struct text *text, struct decimal *number, int precision, char letter, _Bool alternate) {
  _Bool is_general = (letter | 32) == 'g', has_exponent = (letter | 32) == 'e';
  int first = number->point > 1 ? 1 : 0, last = number->point + precision;
  if (has_exponent || is_general) {
    while (!digit(number, first) && (number->high || number->low)) first++;
    last = first + (has_exponent ? precision + 1 : precision ? precision : 1);
  }
  round_before(number, last);
  if (first > 0 && number->digits[first - 1]) first--, last -= has_exponent || is_general;
  int exponent = number->point - 1 - first;
  has_exponent |= is_general && (exponent < -4 || exponent >= last - first);
  int point = has_exponent ? first + 1 : number->point;
  while (is_general && !alternate && last > point && !number->digits[last - 1]) last--;
  for (int place = first < point ? first : point - 1; place < last; place++) {
    append(text, '0' + number->digits[place]);
    if (place + 1 == point && (alternate || last > point)) append(text, '.');
  }
  if (!has_exponent) return;
  append(text, letter & 32 ? 'e' : 'E');
  append(text, exponent < 0 ? '-' : '+');
  append(text, '0' + __builtin_abs(exponent) / 10);
  append(text, '0' + __builtin_abs(exponent) % 10);
}

void __cverify_on_float_conversion(struct __cverify_sink *sink, const struct __cverify_field *field, char letter,
                                   double value, _Bool *is_done) {
  int precision = field->precision < 0 ? 6 : field->precision;
  if (precision > MOST_DIGITS) return;
  double size = __builtin_fabs(value);
  struct decimal number;
  struct text text;
  _Bool is_finite = __builtin_isfinite(value), is_exact = 1;
  text.length = 0;
  /* So small a number rounds to zero. */
  if ((letter | 32) == 'f' && size < 0x1p-67 && precision < 20) size = 0;
  if (!is_finite) {
    for (int i = 0; i < 3; i++) append(&text, (value != value ? "NAN" : "INF")[i] | (letter & 32));
  } else if ((is_exact = split(&number, size))) {
    write_number(&text, &number, precision, letter, field->alternate);
  } else {
    unsigned most = precision + ((letter | 32) == 'f' ? 310 : 8);
    text.length = 1 + __cverify_guess("the text of a very large or very small number", most) % most;
  }
  char sign = __builtin_signbit(value) ? '-' : field->sign;
  int spaces = field->width - text.length - (sign != 0);
  _Bool has_zeros = field->zeros && !field->left && is_finite;
  if (!field->left && !has_zeros) __cverify_pad(sink, ' ', spaces);
  __cverify_pad(sink, sign, sign != 0);
  if (has_zeros) __cverify_pad(sink, '0', spaces);
  for (int i = 0; i < text.length; i++)
    __cverify_pad(sink, is_exact ? text.characters[i] : '+' + __cverify_guess("the text of a number", 0U) % 64, 1);
  if (field->left) __cverify_pad(sink, ' ', spaces);
  *is_done = 1;
}
