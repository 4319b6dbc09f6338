/* The parts of a complex number. Any other function of <complex.h> counts as having no body. */
typedef __typeof__((real)0 + 0 * 1i) complex;

real hypot_F(real, real), atan2_F(real, real);

real creal_F(complex z) { return __real__ z; }
real cimag_F(complex z) { return __imag__ z; }
complex conj_F(complex z) { return ~z; }
real cabs_F(complex z) { return hypot_F(__real__ z, __imag__ z); }
real carg_F(complex z) { return atan2_F(__imag__ z, __real__ z); }
