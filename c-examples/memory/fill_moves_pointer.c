// Filling a pointer's lowest byte moves it to table[4], so the assertion can fail. That is refused, and never proved.
#include <assert.h>
#include <string.h>

unsigned __VERIFIER_nondet_uint(void);

union { char *pointer; unsigned char bytes[8]; } slot;
_Alignas(256) char table[8] = {0, 1, 2, 3, 4};

int main(void) {
  slot.pointer = table;
  unsigned char highest = slot.bytes[7];
  memset(&slot, 4, __VERIFIER_nondet_uint() % 2);
  assert(*slot.pointer == 0);
}

// cverify --check assert => error says=inside
// cverify --check memory => error says=inside
// cverify --check assert --data-model ilp32 => error says=inside
