// A queue carries items from a handler to a task in their order, and a handler may use only the FromISR functions.
#include <assert.h>
#include "api.h"

static QueueHandle_t samples;
static uint8_t next;

void ADC_IRQHandler(void) {
  BaseType_t woken = pdFALSE;
#if FAULT == 1
  xQueueSend(samples, &next, 0);
#elif FAULT == 2
  xQueueSendFromISR(samples, &next, &woken);
#else
  if (xQueueSendFromISR(samples, &next, &woken))
#endif
  next = (next + 1) % 4;
}

static void consumer(void *unused) {
  for (uint8_t expected = 0, sample;; expected = (expected + 1) % 4) {
    xQueueReceive(samples, &sample, portMAX_DELAY);
    assert(sample == expected);
  }
}

void NVIC_EnableIRQ(int line);
enum { ADC_IRQn = 18 };

int main(void) {
  samples = xQueueCreate(2, sizeof(uint8_t));
  NVIC_EnableIRQ(ADC_IRQn);
  xTaskCreate(consumer, "consumer", 128, NULL, 1, NULL);
  vTaskStartScheduler();
}
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails => holds
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DFAULT=1 --check locking => violated reason=FromISR
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DFAULT=2 --check assert => violated last_line=23
// cverify -I. --env freertos -mcpu=cortex-m4 --check memory => violated reason=null
