/* Floating-point results are not computed, so they are guesses. */
static double result(void) { return __cverify_guess("the result of a function of <math.h>", 0.0); }
static float resultf(void) { return __cverify_guess("the result of a function of <math.h>", 0.0f); }
static long double resultl(void) { return __cverify_guess("the result of a function of <math.h>", 0.0L); }

/* A domain error, a range error, or neither. */
static void may_fail(void) {
  enum { EDOM = 33 };
  unsigned char error = __cverify_guess("whether a function of <math.h> fails", (unsigned char)0);
  __cverify_errno = error == 0 ? __cverify_errno : EDOM + (error & 1);
}

double sin(double x) { return may_fail(), result(); }
float sinf(float x) { return may_fail(), resultf(); }
long double sinl(long double x) { return may_fail(), resultl(); }
double cos(double x) { return may_fail(), result(); }
float cosf(float x) { return may_fail(), resultf(); }
long double cosl(long double x) { return may_fail(), resultl(); }
double tan(double x) { return may_fail(), result(); }
float tanf(float x) { return may_fail(), resultf(); }
long double tanl(long double x) { return may_fail(), resultl(); }
double asin(double x) { return may_fail(), result(); }
float asinf(float x) { return may_fail(), resultf(); }
long double asinl(long double x) { return may_fail(), resultl(); }
double acos(double x) { return may_fail(), result(); }
float acosf(float x) { return may_fail(), resultf(); }
long double acosl(long double x) { return may_fail(), resultl(); }
double atan(double x) { return may_fail(), result(); }
float atanf(float x) { return may_fail(), resultf(); }
long double atanl(long double x) { return may_fail(), resultl(); }
double sinh(double x) { return may_fail(), result(); }
float sinhf(float x) { return may_fail(), resultf(); }
long double sinhl(long double x) { return may_fail(), resultl(); }
double cosh(double x) { return may_fail(), result(); }
float coshf(float x) { return may_fail(), resultf(); }
long double coshl(long double x) { return may_fail(), resultl(); }
double tanh(double x) { return may_fail(), result(); }
float tanhf(float x) { return may_fail(), resultf(); }
long double tanhl(long double x) { return may_fail(), resultl(); }
double exp(double x) { return may_fail(), result(); }
float expf(float x) { return may_fail(), resultf(); }
long double expl(long double x) { return may_fail(), resultl(); }
double exp2(double x) { return may_fail(), result(); }
float exp2f(float x) { return may_fail(), resultf(); }
long double exp2l(long double x) { return may_fail(), resultl(); }
double log(double x) { return may_fail(), result(); }
float logf(float x) { return may_fail(), resultf(); }
long double logl(long double x) { return may_fail(), resultl(); }
double log2(double x) { return may_fail(), result(); }
float log2f(float x) { return may_fail(), resultf(); }
long double log2l(long double x) { return may_fail(), resultl(); }
double log10(double x) { return may_fail(), result(); }
float log10f(float x) { return may_fail(), resultf(); }
long double log10l(long double x) { return may_fail(), resultl(); }
double sqrt(double x) { return may_fail(), result(); }
float sqrtf(float x) { return may_fail(), resultf(); }
long double sqrtl(long double x) { return may_fail(), resultl(); }

double cbrt(double x) { return result(); }
float cbrtf(float x) { return resultf(); }
long double cbrtl(long double x) { return resultl(); }
double ceil(double x) { return result(); }
float ceilf(float x) { return resultf(); }
long double ceill(long double x) { return resultl(); }
double floor(double x) { return result(); }
float floorf(float x) { return resultf(); }
long double floorl(long double x) { return resultl(); }
double round(double x) { return result(); }
float roundf(float x) { return resultf(); }
long double roundl(long double x) { return resultl(); }
double trunc(double x) { return result(); }
float truncf(float x) { return resultf(); }
long double truncl(long double x) { return resultl(); }
double rint(double x) { return result(); }
float rintf(float x) { return resultf(); }
long double rintl(long double x) { return resultl(); }
double fabs(double x) { return result(); }
float fabsf(float x) { return resultf(); }
long double fabsl(long double x) { return resultl(); }

double pow(double x, double y) { return may_fail(), result(); }
float powf(float x, float y) { return may_fail(), resultf(); }
long double powl(long double x, long double y) { return may_fail(), resultl(); }
double atan2(double x, double y) { return may_fail(), result(); }
float atan2f(float x, float y) { return may_fail(), resultf(); }
long double atan2l(long double x, long double y) { return may_fail(), resultl(); }
double fmod(double x, double y) { return may_fail(), result(); }
float fmodf(float x, float y) { return may_fail(), resultf(); }
long double fmodl(long double x, long double y) { return may_fail(), resultl(); }
double hypot(double x, double y) { return may_fail(), result(); }
float hypotf(float x, float y) { return may_fail(), resultf(); }
long double hypotl(long double x, long double y) { return may_fail(), resultl(); }

double fmin(double x, double y) { return result(); }
float fminf(float x, float y) { return resultf(); }
long double fminl(long double x, long double y) { return resultl(); }
double fmax(double x, double y) { return result(); }
float fmaxf(float x, float y) { return resultf(); }
long double fmaxl(long double x, long double y) { return resultl(); }
double copysign(double x, double y) { return result(); }
float copysignf(float x, float y) { return resultf(); }
long double copysignl(long double x, long double y) { return resultl(); }

double ldexp(double x, int exponent) { return may_fail(), result(); }
double frexp(double x, int *exponent) { return *exponent = __cverify_guess("the exponent of frexp", 0), result(); }
double modf(double x, double *whole) { return *whole = result(), result(); }
double difftime(long later, long earlier) { return __cverify_guess("the result of difftime", 0.0); }
long lround(double x) { return __cverify_guess("the result of lround", 0L); }
long lrint(double x) { return __cverify_guess("the result of lrint", 0L); }
