/* No run is dropped where a small pointer from outside can be seen, or where null with an offset could pass for one. */
#include <assert.h>
struct pair { int first, second; } *none;
int *get(void), __VERIFIER_nondet_int(void);

int main(void) {
  int *given = get();
  if (!given) return 0;
#if CASE == 1
  if (__VERIFIER_nondet_int()) given = &none->second;
  return *given;
#else
  assert((long)(given + 1) != 8);
#endif
}
// cverify --check memory -DCASE=1 => violated last_line=11
// cverify --check assert -DCASE=2 => violated last_line=13
