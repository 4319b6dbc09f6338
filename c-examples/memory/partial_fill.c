// A fill of unknown length into memory that holds a pointer at other times.
#include <assert.h>
#include <string.h>

unsigned __VERIFIER_nondet_uint(void);

union { int *pointer; unsigned char bytes[8]; } slot;
int target;

int main(void) {
  slot.pointer = &target;
  *slot.pointer = 1;
  slot.pointer = 0;
  memset(&slot, 7, __VERIFIER_nondet_uint() % LENGTHS);
  assert(slot.bytes[2] == 0);
}

// cverify --check assert -DLENGTHS=3 => holds
// cverify --check assert -DLENGTHS=3 --data-model ilp32 => holds
// cverify --check assert -DLENGTHS=4 => violated last_line=15
