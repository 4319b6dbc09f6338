// Firmware needs no harness: the handler is found by its name, and comes only once its line is enabled.
#include <assert.h>
#include "cmsis.h"

enum { SIZE = 4 };

static uint8_t storage[SIZE], *buffer;
static volatile uint8_t count;

void USART1_IRQHandler(void) {
  uint8_t byte = USART1->DR;
  if (count < SIZE) buffer[count++] = byte;
}

static void drain(void) {
  uint32_t mask = __get_PRIMASK();
#ifndef UNMASKED
  __disable_irq();
#endif
  uint8_t seen = count;
  for (uint8_t i = 0; i < seen; i++) USART1->DR = buffer[i];
  assert(count == seen);
  count = 0;
  __set_PRIMASK(mask);
}

int main(void) {
#ifdef EARLY
  NVIC_EnableIRQ(USART1_IRQn);
#endif
  buffer = storage;
  NVIC_EnableIRQ(USART1_IRQn);
  for (;;) {
    __WFI();
    drain();
  }
}
// cverify -mcpu=cortex-m4 -mthumb -Os -Wall => holds
// cverify -mcpu=cortex-m4 -mthumb -DUNMASKED --check assert => violated last_line=22
// cverify -mcpu=cortex-m4 -mthumb -DEARLY --check memory => violated last_line=12
// cverify -mcpu=cortex-m4 -mthumb --spec 'AG count < 4' => violated
