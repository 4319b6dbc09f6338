#pragma once
#include <features.h>
#define HUGE_VAL (__builtin_huge_val())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_SQRT2 1.41421356237309504880
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT1_2 0.70710678118654752440
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define isnan(value) __builtin_isnan(value)
#define isinf(value) __builtin_isinf_sign(value)
#define isnormal(value) __builtin_isnormal(value)
#define fpclassify(value) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, value)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#define isfinite(value) __builtin_isfinite(value)
#define signbit(value) __builtin_signbit(value)
typedef float float_t;
typedef double double_t;
#define __MATH(real, suffix) \
  real sin##suffix(real), cos##suffix(real), tan##suffix(real), asin##suffix(real), acos##suffix(real), atan##suffix(real); \
  real sinh##suffix(real), cosh##suffix(real), tanh##suffix(real), asinh##suffix(real), acosh##suffix(real); \
  real atanh##suffix(real), exp##suffix(real), exp2##suffix(real), expm1##suffix(real), log##suffix(real); \
  real log2##suffix(real), log10##suffix(real), log1p##suffix(real), logb##suffix(real), sqrt##suffix(real); \
  real cbrt##suffix(real), erf##suffix(real), erfc##suffix(real), lgamma##suffix(real), tgamma##suffix(real); \
  real fabs##suffix(real), ceil##suffix(real), floor##suffix(real), round##suffix(real), trunc##suffix(real); \
  real rint##suffix(real), nearbyint##suffix(real), pow##suffix(real, real), atan2##suffix(real, real); \
  real fmod##suffix(real, real), remainder##suffix(real, real), fmin##suffix(real, real), fmax##suffix(real, real); \
  real fdim##suffix(real, real), hypot##suffix(real, real), copysign##suffix(real, real), nextafter##suffix(real, real); \
  real fma##suffix(real, real, real), frexp##suffix(real, int *), ldexp##suffix(real, int), scalbn##suffix(real, int); \
  real scalbln##suffix(real, long), modf##suffix(real, real *), nan##suffix(const char *); \
  long lround##suffix(real), lrint##suffix(real); \
  long long llround##suffix(real), llrint##suffix(real); \
  int ilogb##suffix(real);
__MATH(float, f) __MATH(double, ) __MATH(long double, l)

#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2

#ifdef _GNU_SOURCE
#define FP_LLOGB0 (-__LONG_MAX__ - 1)
#define FP_LLOGBNAN (-__LONG_MAX__ - 1)
#define FP_INT_UPWARD 0
#define FP_INT_DOWNWARD 1
#define FP_INT_TOWARDZERO 2
#define FP_INT_TONEARESTFROMZERO 3
#define FP_INT_TONEAREST 4
#endif
