#pragma once
#include <features.h>
#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#define __COMPLEX(real, suffix) \
  real creal##suffix(real complex), cimag##suffix(real complex), cabs##suffix(real complex), carg##suffix(real complex); \
  real complex conj##suffix(real complex), cproj##suffix(real complex), csqrt##suffix(real complex); \
  real complex cexp##suffix(real complex), clog##suffix(real complex), cpow##suffix(real complex, real complex); \
  real complex csin##suffix(real complex), ccos##suffix(real complex), ctan##suffix(real complex);
__COMPLEX(float, f) __COMPLEX(double, ) __COMPLEX(long double, l)
