// Flags define macros, and -U takes away a predefined one.
#include <assert.h>
int main(void) {
#if TEST
  assert(0);
#endif
}
// cverify --check assert -DTEST=__NO_INLINE__ => violated
// cverify --check assert -DTEST=__NO_INLINE__ -O2 => holds
// cverify --check assert -DTEST=__STRICT_ANSI__ -std=c11 => violated
// cverify --check assert -DTEST=unix => violated
// cverify --check assert -DTEST=unix -std=c11 => holds
// cverify --check assert -DTEST=__linux__ -U__linux__ => holds
// cverify --check assert -DTEST=__STDC_HOSTED__ -ffreestanding => holds
// cverify --check assert -DTEST=__SANITIZE_ADDRESS__ -fsanitize=address => violated
// cverify --check assert -DTEST=__SSE2__ --data-model ilp32 => holds
// cverify --check assert -DTEST=1 -DNDEBUG => holds assumes=NDEBUG
// cverify --check assert -fopenmp => error says=-fopenmp
