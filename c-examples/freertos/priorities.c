// A task is never pre-empted by a less urgent one, nor in a critical section.
#include <assert.h>
#include "api.h"

static int first, second;

static void writer(void *unused) {
  for (;;) {
#ifdef CRITICAL
    taskENTER_CRITICAL();
#endif
    first = !first;
    second = first;
#ifdef SLEEPS
    vTaskDelay(1);
#endif
#ifdef CRITICAL
    taskEXIT_CRITICAL();
#endif
    vTaskDelay(10);
  }
}

static void reader(void *unused) {
  for (;;) {
    taskENTER_CRITICAL();
    assert(first == second);
    taskEXIT_CRITICAL();
    vTaskDelay(10);
  }
}

int main(void) {
  xTaskCreate(writer, "writer", 128, NULL, WRITER, NULL);
  xTaskCreate(reader, "reader", 128, NULL, 2, NULL);
  vTaskStartScheduler();
}
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DWRITER=3 => holds
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DWRITER=2 --check assert => violated last_line=27
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DWRITER=1 --check race => violated
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DWRITER=1 -DCRITICAL => holds
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DWRITER=1 -DCRITICAL -DSLEEPS --check locking => violated reason=critical
