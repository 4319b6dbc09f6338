// On AVR interrupts start masked, SREG saves the mask, and a handler that unmasks can be pre-empted.
#include <assert.h>
#include <stdint.h>

#define SREG (*(volatile uint8_t *)(0x3F + 0x20))
#define PORTB (*(volatile uint8_t *)(0x05 + 0x20))

static volatile uint16_t limit;
static volatile uint8_t busy;

__attribute__((signal)) void __vector_16(void) {
  busy = 1;
#ifdef UNMASKS
  __asm__ __volatile__("sei" ::: "memory");
#endif
  PORTB = limit == 0x00ff || limit == 0x0100 ? 1 : (assert(0), 0);
  busy = 0;
}

__attribute__((signal)) void __vector_18(void) { assert(!busy); }

int main(void) {
  limit = 0x00ff;
  __asm__ __volatile__("sei" ::: "memory");
  uint8_t status = SREG;
#ifndef TORN
  __asm__ __volatile__("cli" ::: "memory");
#endif
  limit = 0x0100;
  SREG = status;
  for (;;) __asm__ __volatile__("sleep");
}
// cverify -mmcu=atmega328p => holds
// cverify -mmcu=atmega328p -DTORN --check assert => violated last_line=16
// cverify -mmcu=atmega328p -DTORN --check race => violated
// cverify -mmcu=atmega328p -DUNMASKS --check assert => violated last_line=20
