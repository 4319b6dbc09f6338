// A variable that the start-up code leaves alone has any value, and memory at a low address is memory.
#include <assert.h>
#include <stdint.h>

__attribute__((section(".noinit"))) static uint32_t resets;
typedef __packed struct { uint8_t tag; uint32_t value; } record;
#pragma location = 0x40002850
__no_init volatile uint32_t BACKUP;

int main(void) {
  uint32_t *vectors = (uint32_t *)4;
  assert(sizeof(record) == 5 && (uintptr_t)&BACKUP == 0x40002850 && vectors[0] == vectors[0]);
#ifdef BUG
  assert(resets == 0);
#endif
}
// cverify --target thumbv7m-none-eabi => holds
// cverify --target thumbv7m-none-eabi -DBUG --check assert => violated last_line=14
