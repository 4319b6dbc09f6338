#pragma once
#define HUGE_VAL (__builtin_huge_val())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_SQRT2 1.41421356237309504880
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
