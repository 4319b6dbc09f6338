int isspace(int);

struct number { unsigned long long magnitude; _Bool negative, too_large; };

int __cverify_digit_value(char c) {
  return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'z' ? c - 'a' + 10 : c >= 'A' && c <= 'Z' ? c - 'A' + 10 : 36;
}

static struct number parse(const char *text, char **end, int base) {
  struct number number = {0, 0, 0};
  if (base < 0 || base == 1 || base > 36) {
    __cverify_errno = EINVAL;
    return number;
  }
  size_t at = 0;
  while (isspace((unsigned char)text[at])) at++;
  if (text[at] == '-' || text[at] == '+') number.negative = text[at++] == '-';
  if ((base == 0 || base == 16) && text[at] == '0' && (text[at + 1] | 32) == 'x' && __cverify_digit_value(text[at + 2]) < 16) {
    at += 2;
    base = 16;
  } else if (base == 0) {
    base = text[at] == '0' ? 8 : 10;
  }
  size_t first_digit = at;
  for (int digit; (digit = __cverify_digit_value(text[at])) < base; at++) {
    unsigned long long next = number.magnitude * base + digit;
    number.too_large |= number.magnitude > -1ULL / base || next < (unsigned)digit;
    number.magnitude = next;
  }
  if (end) *end = (char *)text + (at == first_digit ? 0 : at);
  return number;
}

static long long to_signed(struct number number, unsigned long long max) {
  unsigned long long limit = max + number.negative;
  if (number.too_large || number.magnitude > limit) {
    __cverify_errno = ERANGE;
    number.magnitude = limit;
  }
  return number.negative ? -number.magnitude : number.magnitude;
}

static unsigned long long to_unsigned(struct number number, unsigned long long max) {
  if (number.too_large || number.magnitude > max) {
    __cverify_errno = ERANGE;
    return max;
  }
  return number.negative ? -number.magnitude : number.magnitude;
}

long strtol(const char *text, char **end, int base) { return to_signed(parse(text, end, base), -1UL / 2); }
long long strtoll(const char *text, char **end, int base) { return to_signed(parse(text, end, base), -1ULL / 2); }
unsigned long strtoul(const char *text, char **end, int base) { return to_unsigned(parse(text, end, base), -1UL); }
unsigned long long strtoull(const char *text, char **end, int base) { return to_unsigned(parse(text, end, base), -1ULL); }
int atoi(const char *text) { return strtol(text, 0, 10); }
long atol(const char *text) { return strtol(text, 0, 10); }
long long atoll(const char *text) { return strtoll(text, 0, 10); }
long long strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
unsigned long long strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }
