/* Each value follows from IEEE 754 and C's annexes F and G. `volatile` keeps an operand from being folded. */
#include <assert.h>
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define AT_RUN(type, value) ((volatile type){value})
#define D(value) AT_RUN(double, value)
#define F(value) AT_RUN(float, value)

typedef float lanes __attribute__((vector_size(16)));
typedef int masks __attribute__((vector_size(16)));

static const double third = 1.0 / 3;
static double complex unit = 1.0 + 2.0 * I;
static lanes ramp = {1, 2, 3};

static int is_negative_zero(double x) { return x == 0 && signbit(x); }

int main(void) {
  assert(D(0.1) + D(0.2) != 0.3 && F(0.1f) + F(0.2f) == 0.3f && D(1) / 3 == third);
  assert(F(16777216) + 1 == 16777216 && F(16777218) + 1 == 16777220 && (float)AT_RUN(long long, 16777217) == 16777216);
  assert(F(FLT_MAX) * 2 == INFINITY && F(FLT_TRUE_MIN) / 2 == 0 && isnan(D(0) / D(0)) && !(D(NAN) >= 0) && D(NAN));
  assert((int)D(-2.9) == -2 && (unsigned)D(-0.9) == 0 && (int)D(-2147483648.9) == -2147483647 - 1 && (_Bool)D(0.1));
  assert(AT_RUN(long double, 1) + LDBL_EPSILON > 1 && AT_RUN(long double, 1) + LDBL_EPSILON / 2 == 1);
  assert(fpclassify(F(FLT_MIN) / 2) == FP_SUBNORMAL && fpclassify(D(-0.0)) == FP_ZERO && isinf(D(-INFINITY)) == -1);

  assert(floor(D(-0.5)) == -1 && is_negative_zero(ceil(D(-0.5))) && trunc(D(-2.7)) == -2 && floorf(F(8388607.5f)) == 8388607);
  assert(round(D(2.5)) == 3 && round(D(0.49999999999999994)) == 0 && rint(D(2.5)) == 2 && lround(D(-3.5)) == -4);
  assert(sqrt(D(2)) == M_SQRT2 && isnan(sqrtf(F(-1))) && fmin(D(NAN), 1) == 1 && fmax(D(-1), 2) == 2 && fdim(D(1), 2) == 0);
  assert(fmod(D(-7.5), 2) == -1.5 && fmod(D(1e15), 7) == 6 && remainder(D(7), 2) == -1 && remainder(D(5), 2) == 1);
  int exponent;
  double whole;
  assert(frexp(D(48), &exponent) == 0.75 && exponent == 6 && frexp(D(DBL_TRUE_MIN), &exponent) == 0.5 && exponent == -1073);
  assert(frexp(D(DBL_MAX), &exponent) == 1 - DBL_EPSILON / 2 && exponent == 1024 && ilogbf(F(0.75f)) == -1);
  assert(ldexp(D(3), -1075) == 2 * DBL_TRUE_MIN && ldexpf(F(1), 128) == INFINITY && modf(D(-2.25), &whole) == -0.25 && whole == -2);
  assert(nextafter(D(1), 2) == 1 + DBL_EPSILON && nextafterf(F(0), -1) == -FLT_TRUE_MIN);
  assert(fma(D(1 + DBL_EPSILON), 1 - DBL_EPSILON, -1) == -DBL_EPSILON * DBL_EPSILON);
  assert(fmaf(F(0x1p-24f + 0x1p-47f), 1 - 0x1p-23f, 1 + 0x1p-23f) == 1 + 0x1p-23f);
  assert(cos(D(0)) == 1 && log(D(1)) == 0 && pow(D(3), 2) == 9 && exp(D(-INFINITY)) == 0);

  assert(unit * unit == -3 + 4 * I && creal(conj(unit) / 2) == 0.5 && cimag(1 - unit) == -2 && unit && (double)unit == 1);
  __imag__ unit += 1;
  assert(unit == CMPLX(1, 3) && (2 + 3i) * (4 - 1i) == 11 + 10i);

  char text[64];
  snprintf(text, sizeof text, "%.2f %.0f %.0f %+06.1f %g %g", 0.125, 2.5, 3.5, 9.96, 100000.0, 999999.5);
  assert(!strcmp(text, "0.12 2 4 +010.0 100000 1e+06"));
  snprintf(text, sizeof text, "%.1e %g %#g %-5F| %.20f", 0.00996, 0.0001, 0.0, -INFINITY, 0.1);
  assert(!strcmp(text, "1.0e-02 0.0001 0.00000 -INF | 0.10000000000000000555"));

  lanes doubled = ramp + ramp * 1;
  masks less = doubled < 4, bits = (masks)ramp, turned = __builtin_shuffle(less, (masks){1, 4, 2, 3});
  assert(doubled[2] == 6 && doubled[3] == 0 && less[0] == -1 && less[1] == 0 && bits[0] == 0x3f800000 && turned[1] == -1);
  assert(__builtin_convertvector(-doubled, masks)[1] == -4);
}
