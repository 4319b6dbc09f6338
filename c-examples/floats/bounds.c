// A function that libraries round differently is known within bounds. A fault that needs its digits is not reported.
#include <assert.h>
#include <math.h>

extern float __VERIFIER_nondet_float(void);

int main(void) {
  float angle = __VERIFIER_nondet_float();
  if (!isfinite(angle)) return 0;
  float duty = 0.5f + 0.5f * sinf(angle);
  assert(duty >= 0 && duty <= LIMIT);
}
// cverify -DLIMIT=1 => holds
// cverify -DLIMIT=0.9f --check assert => unknown reason=math.h
// cverify -DLIMIT=1 -ffast-math => error says=-ffast-math
// cverify -DLIMIT=1 -ffast-math -fmath-errno => error says=-ffast-math
