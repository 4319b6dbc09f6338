/* Either of two objects may lie at the lower address, and a run keeps to one order. */
#include <assert.h>
#include <stdint.h>
int first[2], second[2];
int main(void) {
  int *a = first, *b = second;
#if CASE == 1
  assert(a < b);
#elif CASE == 2
  assert(b < a);
#elif CASE == 3
  assert((uintptr_t)a < (uintptr_t)b);
#endif
  assert((a < b) != (b < a) && a < a + 1);
  assert(((uintptr_t)a < (uintptr_t)b) == (a < b));
  assert(a + 2 <= b || b + 2 <= a);
}
// cverify --check assert -DCASE=0 => holds
// cverify --check assert -DCASE=0 --data-model ilp32 => holds
// cverify --check assert -DCASE=1 => violated
// cverify --check assert -DCASE=2 => violated
// cverify --check assert -DCASE=3 => violated
