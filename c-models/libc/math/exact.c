/* The functions of <math.h> whose results IEEE 754 fixes. This folder is read once for each floating type, with `real`
   as that type and its suffix for _F. */
enum { EDOM = 33 };
enum {
  DIGITS = sizeof(real) == 4 ? 24 : sizeof(real) == 8 ? 53 : (real)1 + (real)0x1p-64L == 1 ? 64 : 113,
  MOST = sizeof(real) == 4 ? 127 : sizeof(real) == 8 ? 1023 : 16383
};

real fabs_F(real x) { return __builtin_fabs_F(x); }
real copysign_F(real x, real sign) { return __builtin_copysign_F(x, sign); }
real nan_F(const char *payload) { return __builtin_nan_F(""); }
int __isnan_F(real x) { return x != x; }
int isnan_F(real x) { return x != x; }
int __isinf_F(real x) { return __builtin_isinf_sign(x); }
int isinf_F(real x) { return __builtin_isinf_sign(x); }
int __finite_F(real x) { return __builtin_isfinite(x); }
int finite_F(real x) { return __builtin_isfinite(x); }
int __signbit_F(real x) { return __builtin_signbit(x) != 0; }
int __fpclassify_F(real x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }

/* Of two zeros, either may be chosen (C11 F.10.9.2). */
static real either(real x, real y) {
  if (x != 0 || !__builtin_signbit(x) == !__builtin_signbit(y)) return x;
  return __cverify_guess("which zero fmin or fmax gives", (char)0) ? y : x;
}

real fmin_F(real x, real y) { return x == y ? either(x, y) : (x < y) | (y != y) ? x : y; }
real fmax_F(real x, real y) { return x == y ? either(x, y) : (x > y) | (y != y) ? x : y; }
real fdim_F(real x, real y) { return x <= y ? 0 : x - y; }

real sqrt_F(real x) {
  __cverify_errno = x < 0 ? EDOM : __cverify_errno;
  return __cverify_sqrt(x);
}

/* From this size on every number is an integer, so adding it rounds to one. */
real rint_F(real x) {
  real whole = DIGITS == 24 ? (real)0x1p23 : DIGITS == 53 ? (real)0x1p52 : DIGITS == 64 ? (real)0x1p63 : (real)0x1p112;
  return fabs_F(x) < whole ? copysign_F(fabs_F(x) + whole - whole, x) : x;
}

real nearbyint_F(real x) { return rint_F(x); }

real floor_F(real x) {
  real nearest = rint_F(x);
  return nearest > x ? nearest - 1 : nearest;
}

real ceil_F(real x) { return -floor_F(-x); }
real trunc_F(real x) { return copysign_F(floor_F(fabs_F(x)), x); }

real round_F(real x) {
  real below = floor_F(fabs_F(x));
  return copysign_F(fabs_F(x) - below >= (real)0.5 ? below + 1 : below, x);
}

static long long as_integer(real whole, real limit) {
  return (whole >= -limit) & (whole < limit) ? (long long)whole : __cverify_guess("a rounding that is out of range", 0LL);
}

long long llrint_F(real x) { return as_integer(rint_F(x), 0x1p63); }
long long llround_F(real x) { return as_integer(round_F(x), 0x1p63); }
long lrint_F(real x) { return as_integer(rint_F(x), sizeof(long) == 8 ? 0x1p63 : 0x1p31); }
long lround_F(real x) { return as_integer(round_F(x), sizeof(long) == 8 ? 0x1p63 : 0x1p31); }

real modf_F(real x, real *whole) {
  *whole = trunc_F(x);
  return copysign_F(__builtin_isinf(x) ? 0 : x - trunc_F(x), x);
}

/* For an exponent of a normal number. */
static real power_of_two(int exponent) {
  real power = 1, square = exponent < 0 ? (real)0.5 : 2;
  for (int rest = exponent < 0 ? -exponent : exponent; rest; rest /= 2, square *= square)
    if (rest % 2) power *= square;
  return power;
}

/* A step down leaves room for all digits, so only the last multiplication rounds. */
real scalbln_F(real x, long exponent) {
  real result = x;
  for (int step = 0; step < 2 && exponent > MOST; step++) result *= power_of_two(MOST), exponent -= MOST;
  for (int step = 0; step < 2 && exponent < 1 - MOST; step++)
    result *= power_of_two(1 - MOST + DIGITS), exponent += MOST - 1 - DIGITS;
  result *= power_of_two(exponent > MOST ? MOST : exponent < 1 - MOST ? 1 - MOST : exponent);
  _Bool is_lost = (x != 0) & __builtin_isfinite(x) & ((result == 0) | __builtin_isinf(result));
  __cverify_errno = is_lost ? ERANGE : __cverify_errno;
  return result;
}

real scalbn_F(real x, int exponent) { return scalbln_F(x, exponent); }
real ldexp_F(real x, int exponent) { return scalbln_F(x, exponent); }

real frexp_F(real x, int *exponent) {
  *exponent = 0;
  if (x == 0 || !__builtin_isfinite(x)) return x;
  int found = 1;
  if (!__builtin_isnormal(x)) x *= power_of_two(DIGITS), found -= DIGITS;
  for (int step = (MOST + 1) / 2; step; step /= 2) {
    real power = power_of_two(step);
    if (fabs_F(x) >= power) x /= power, found += step;
    else if (fabs_F(x) * power < 2) x *= power, found -= step;
  }
  *exponent = found;
  return x / 2;
}

int ilogb_F(real x) {
  int exponent, most = -1U / 2;
  if (x != 0 && __builtin_isfinite(x)) return frexp_F(x, &exponent), exponent - 1;
  __cverify_errno = EDOM;
  return __builtin_isinf(x) ? most : __cverify_guess("ilogb of zero or of a NaN", 0) ? -most : -most - 1;
}

real logb_F(real x) { return x == 0 ? -__builtin_inf_F() : __builtin_isfinite(x) ? ilogb_F(x) : x * x; }

/* Long division, in which every subtraction is exact. */
real fmod_F(real x, real y) {
  if (x != x || y != y) return x + y;
  if (y == 0 || __builtin_isinf(x)) return __cverify_errno = EDOM, (x * y) / (x * y);
  real rest = fabs_F(x), part = fabs_F(y);
  while (part + part <= rest) part += part;
  for (; rest >= fabs_F(y); part /= 2)
    if (rest >= part) rest -= part;
  return copysign_F(rest, x);
}

real remainder_F(real x, real y) {
  real size = fabs_F(y), rest = fabs_F(fmod_F(x, size + size));
  _Bool is_odd = rest >= size;
  if (is_odd) rest -= size;
  if (rest + rest > size || (rest + rest == size && is_odd)) rest -= size;
  return __builtin_signbit(x) ? -rest : rest;
}

real nextafter_F(real x, real towards) {
  if (x != x || towards != towards) return x + towards;
  if (x == towards) return towards;
  if (sizeof(real) > 8) return __cverify_guess("the result of nextafterl", x);
  union { real number; __typeof__(__builtin_choose_expr(sizeof(real) == 8, 0ULL, __builtin_choose_expr(sizeof(int) == 4, 0U, 0UL))) bits; }
      next = {x == 0 ? copysign_F(0, towards) : x};
  next.bits += x == 0 || (x < towards) == (x > 0) ? 1 : -1;
  __cverify_errno = __builtin_isnormal(next.number) ? __cverify_errno : ERANGE;
  return next.number;
}

/* The product is exact in a wider type. The sum's own error then decides a tie. */
real fma_F(real x, real y, real z) {
  if (sizeof(real) > 8) return __cverify_guess("the result of fmal", x);
  typedef __typeof__(__builtin_choose_expr(sizeof(real) == 4, (_Float64)0, (_Float128)0)) wide;
  wide product = (wide)x * y, sum = product + z, part = sum - product, error = (product - (sum - part)) + (z - part);
  real nearest = sum;
  wide beyond = sum + (sum - nearest);
  _Bool is_tie = (wide)(real)beyond == beyond && beyond != nearest && __builtin_isfinite(nearest);
  return is_tie && error != 0 && (error > 0) == (beyond > nearest) ? (real)beyond : nearest;
}
