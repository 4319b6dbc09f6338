/* A pointer that is taken apart with shifts and masks, and put together again, leads to the same object. */
#include <assert.h>
#include <stdint.h>
int target;

int main(void) {
  uintptr_t address = (uintptr_t)&target, rebuilt = 0;
  for (unsigned byte = 0; byte < sizeof address; byte++) rebuilt |= (address >> 8 * byte & 0xff) << 8 * byte;
  *(int *)rebuilt = 1;
  assert(target == EXPECTED);
}
// cverify --check assert,memory -DEXPECTED=1 => holds
// cverify --check assert -DEXPECTED=0 => violated last_line=10
