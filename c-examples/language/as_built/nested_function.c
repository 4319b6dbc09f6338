// A nested function that nothing names changes no run. One that is called sees the locals around it.
#include <assert.h>
int main(void) {
  int n = 2;
  int twice(void) { return 2 * n; }
#ifdef CALLED
  n = twice();
#endif
  assert(n == 2);
}
// cverify --check assert => holds
// cverify --check assert -DCALLED => violated last_line=9
