// A handler pre-empts another only if it is more urgent, and what it has pre-empted does not move until it returns.
#include <assert.h>
#include "cmsis.h"

static volatile int in_timer, in_uart, in_main;

void TIM2_IRQHandler(void) {
  in_timer = 1;
  assert(!in_uart);
  in_timer = 0;
}

void USART1_IRQHandler(void) {
  in_uart = 1;
#ifdef APART
  assert(!in_timer);
#endif
  assert(!in_main);
  in_uart = 0;
}

int main(void) {
  NVIC_SetPriority(TIM2_IRQn, 5);
  NVIC_SetPriority(USART1_IRQn, UART);
  NVIC_EnableIRQ(TIM2_IRQn);
  NVIC_EnableIRQ(USART1_IRQn);
  for (;;) {
    assert(!in_timer && !in_uart);
#ifdef BY_LINE
    NVIC_DisableIRQ(USART1_IRQn);
#else
    __set_BASEPRI(3 << 4);
#endif
    in_main = 1;
    in_main = 0;
    __set_BASEPRI(0);
    NVIC_EnableIRQ(USART1_IRQn);
  }
}
// cverify --target thumbv7m-none-eabi -DUART=3 => holds
// cverify --target thumbv7m-none-eabi -DUART=3 -DAPART --check assert => violated last_line=16
// cverify --target thumbv7m-none-eabi -DUART=5 -DAPART --check assert => holds
// cverify --target thumbv7m-none-eabi -DUART=6 --check assert => violated last_line=9
// cverify --target thumbv7m-none-eabi -DUART=2 --check assert => violated last_line=18
// cverify --target thumbv7m-none-eabi -DUART=2 -DBY_LINE --check assert => holds
