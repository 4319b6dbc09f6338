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
#define isinf(value) __builtin_isinf(value)
#define isfinite(value) __builtin_isfinite(value)
#define signbit(value) __builtin_signbit(value)
typedef float float_t;
typedef double double_t;
#define __UNARY(name) double name(double); float name##f(float); long double name##l(long double);
#define __BINARY(name) \
  double name(double, double); float name##f(float, float); long double name##l(long double, long double);
__UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(asin) __UNARY(acos) __UNARY(atan)
__UNARY(sinh) __UNARY(cosh) __UNARY(tanh) __UNARY(exp) __UNARY(exp2) __UNARY(log) __UNARY(log2)
__UNARY(log10) __UNARY(sqrt) __UNARY(cbrt) __UNARY(fabs) __UNARY(ceil) __UNARY(floor)
__UNARY(round) __UNARY(trunc) __UNARY(rint)
__BINARY(pow) __BINARY(atan2) __BINARY(fmod) __BINARY(fmin) __BINARY(fmax) __BINARY(hypot) __BINARY(copysign)
double frexp(double, int *), ldexp(double, int), modf(double, double *);
long lround(double), lrint(double);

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
