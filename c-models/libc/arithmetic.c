static void check_magnitude(_Bool is_negative) {
  __cverify_fail_if(is_negative, "overflow", "the absolute value overflows its type");
}

int __cverify_abs(int value) {
  int magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

long __cverify_labs(long value) {
  long magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

long long __cverify_llabs(long long value) {
  long long magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

int abs(int value) { return __cverify_abs(value); }
long labs(long value) { return __cverify_labs(value); }
long long llabs(long long value) { return __cverify_llabs(value); }
long long imaxabs(long long value) { return __cverify_llabs(value); }

int ffs(int value) { return __builtin_ffs(value); }
int ffsl(long value) { return __builtin_ffsl(value); }
int ffsll(long long value) { return __builtin_ffsll(value); }

/* Without tags, as in <stdlib.h>: a struct with another tag is another type. */
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
