/* Libraries differ in the last digits of these functions. Apart from the cases that C's annex F fixes, each result is a
   guess between bounds that hold for all of them. */
enum { EDOM = 33 };

static real infinity(void) { return __builtin_inf_F(); }
static real size(real x) { return __builtin_fabs_F(x); }

static real between(real low, real high) {
  real guess = __cverify_guess("the result of a function of <math.h>", low);
  return (guess >= low) & (guess <= high) ? guess : low;
}

/* With the sign of x. */
static real odd(real x, real most) { return (x == 0) | (x != x) ? x : __builtin_copysign_F(between(0, most), x); }
static real undefined(void) { return __cverify_errno = EDOM, __builtin_copysign_F(__builtin_nan_F(""), between(-1, 1)); }
static real pole(real result) { return __cverify_errno = ERANGE, result; }

/* A result that overflows or underflows may set errno. */
static real in_range(real result) {
  _Bool may_fail = (result == result) & !__builtin_isnormal(result);
  __cverify_errno = may_fail && __cverify_guess("whether a function of <math.h> sets errno", (char)0) ? ERANGE : __cverify_errno;
  return result;
}

real sin_F(real x) { return __builtin_isinf(x) ? undefined() : (x == 0) | (x != x) ? x : size(x) <= 3 ? odd(x, 1) : between(-1, 1); }
real cos_F(real x) { return __builtin_isinf(x) ? undefined() : x != x ? x : x == 0 ? 1 : between(size(x) <= (real)1.5 ? 0 : -1, 1); }
real tan_F(real x) { return __builtin_isinf(x) ? undefined() : size(x) > (real)1.5 ? between(-0x1p120f, 0x1p120f) : odd(x, 15); }
real asin_F(real x) { return size(x) > 1 ? undefined() : odd(x, 1.5707964f); }
real acos_F(real x) { return size(x) > 1 ? undefined() : x != x ? x : x == 1 ? 0 : between(0, 3.1415928f); }
real atan_F(real x) { return odd(x, 1.5707964f); }
real tanh_F(real x) { return odd(x, 1); }
real erf_F(real x) { return odd(x, 1); }
real erfc_F(real x) { return x != x ? x : in_range(between(0, 2)); }
real cbrt_F(real x) { return __builtin_isinf(x) ? x : odd(x, size(x) > 1 ? size(x) : 1); }
real asinh_F(real x) { return __builtin_isinf(x) ? x : odd(x, 11400); }
real sinh_F(real x) { return x == 0 ? x : in_range(odd(x, size(x) < 80 ? 0x1p120f : infinity())); }
real cosh_F(real x) { return x != x ? x : x == 0 ? 1 : in_range(between(1, size(x) < 80 ? 0x1p120f : infinity())); }
real acosh_F(real x) { return x < 1 ? undefined() : (x != x) | __builtin_isinf(x) ? x : x == 1 ? 0 : between(0, 11400); }
real atanh_F(real x) { return size(x) > 1 ? undefined() : size(x) == 1 ? pole(x * infinity()) : odd(x, 64); }
real lgamma_F(real x) { return x != x ? x : in_range(between(-infinity(), infinity())); }
real tgamma_F(real x) { return x != x ? x : x < 0 && between(0, 1) > 0 ? undefined() : in_range(between(-infinity(), infinity())); }

real atan2_F(real y, real x) {
  if ((x != x) | (y != y)) return x + y;
  return (y == 0) & !__builtin_signbit(x) ? y : __builtin_copysign_F(between(0, x > 0 ? 1.5707964f : 3.1415928f), y);
}

real hypot_F(real x, real y) {
  if (__builtin_isinf(x) | __builtin_isinf(y)) return infinity();
  real larger = size(x) > size(y) ? size(x) : size(y);
  return (x != x) | (y != y) | (x == 0) | (y == 0) ? size(x) + size(y) : in_range(between(larger, larger + larger));
}

/* Within `moderate` of zero, the result neither overflows nor underflows in any type. */
static real exponential(real x, real moderate) {
  if ((x != x) | (x == 0) | __builtin_isinf(x)) return x == 0 ? 1 : x < 0 ? 0 : x;
  if (size(x) <= moderate) return x < 0 ? between(0x1p-120f, 1) : between(1, 0x1p120f);
  return in_range(x < 0 ? between(0, 1) : between(1, infinity()));
}

real exp_F(real x) { return exponential(x, 80); }
real exp2_F(real x) { return exponential(x, 119); }
real exp10_F(real x) { return exponential(x, 35); }
real expm1_F(real x) { return x < 0 ? between(-1, -(real)0) : x > 80 ? in_range(between(1, infinity())) : odd(x, 0x1p120f); }

static real logarithm(real x) {
  if (x <= 0) return x == 0 ? pole(-infinity()) : undefined();
  real most = sizeof(real) == 4 ? 150 : sizeof(real) == 8 ? 1075 : 16500;
  return (x != x) | __builtin_isinf(x) ? x : x == 1 ? 0 : x > 1 ? between(0x1p-120f, most) : between(-most, -0x1p-120f);
}

real log_F(real x) { return logarithm(x); }
real log2_F(real x) { return logarithm(x); }
real log10_F(real x) { return logarithm(x); }
real log1p_F(real x) { return (x <= -1) | __builtin_isinf(x) ? logarithm(x + 1) : odd(x, 16500); }

real rint_F(real);

real pow_F(real x, real y) {
  if ((y == 0) | (x == 1)) return 1;
  if ((x != x) | (y != y)) return x + y;
  if ((y == 1) | (y == 2)) return y == 1 ? x : in_range(x * x);
  if ((x < 0) & __builtin_isfinite(x) & (rint_F(y) != y)) return undefined();
  real most = (size(x) <= 1) == (y > 0) || size(x) == 1 ? 1 : infinity();
  return in_range(between(__builtin_signbit(x) ? -most : 0, most));
}
