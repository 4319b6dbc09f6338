// Addresses that are plain numbers keep their order across the middle of a 32-bit address space.
#include <assert.h>

int main(void) {
  char *below = (char *)0x7fffffff, *middle = (char *)0x80000000u;
  assert(below + STEP < middle);
}

// cverify --check assert --data-model ilp32 -DSTEP=0 => holds
// cverify --check assert --data-model ilp32 -DSTEP=1 => violated
