/* Bounds of arrays inside structs, of blocks with a computed size, and of copies. */
#include <stdlib.h>
#include <string.h>
extern unsigned long __VERIFIER_nondet_ulong(void);
struct packet { int length; char data[8]; int checksum; } packet;

int main(void) {
  unsigned long index = __VERIFIER_nondet_ulong(), count = __VERIFIER_nondet_ulong();
  if (index < 8 + (FAULT == 1)) packet.data[index] = 1;
  if (count == 0 || count > 1000000) return 0;
  long *block = malloc(count * sizeof *block);
  if (!block) return 0;
  if (index < count + (FAULT == 2)) block[index] = 2;
  if (FAULT == 3 && index == 1UL << 61) block[index] = 3;
  if (count >= 2 - (FAULT == 4)) memcpy(block, &packet, sizeof packet);
  free(block);
}
// cverify --check memory -DFAULT=0 => holds
// cverify --check memory -DFAULT=1 => violated last_line=9 reason=packet
// cverify --check memory -DFAULT=2 => violated last_line=13 reason=bounds
// cverify --check memory -DFAULT=3 => violated last_line=14 reason=bounds
// cverify --check memory -DFAULT=4 => violated last_line=15 reason=bounds
