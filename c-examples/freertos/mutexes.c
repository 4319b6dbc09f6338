// Two mutexes that are taken in different orders can deadlock, and a task that never blocks starves a less urgent one.
#include "api.h"

static QueueHandle_t bus, log_file;
static int entries, has_run;

static void work(QueueHandle_t outer, QueueHandle_t inner) {
  xSemaphoreTake(outer, portMAX_DELAY);
  xSemaphoreTake(inner, portMAX_DELAY);
  entries = !entries;
  xSemaphoreGive(inner);
  xSemaphoreGive(outer);
}

static void urgent(void *unused) {
  for (int round = 0; round < 2;) {
    work(bus, log_file);
#ifndef BUSY
    vTaskDelay(5);
    round++;
#endif
  }
  vTaskDelete(NULL);
}

static void background(void *unused) {
#ifdef CROSSED
  work(log_file, bus);
#else
  work(bus, log_file);
#endif
  has_run = 1;
  vTaskDelete(NULL);
}

int main(void) {
  bus = xSemaphoreCreateMutex();
  log_file = xSemaphoreCreateMutex();
  xTaskCreate(urgent, "urgent", 128, NULL, 2, NULL);
  xTaskCreate(background, "background", 128, NULL, 1, NULL);
  vTaskStartScheduler();
}
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails => holds
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DCROSSED --check deadlock => violated
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails --ltl 'F has_run' => holds
// cverify -I. --env freertos -mcpu=cortex-m4 --malloc never-fails -DBUSY --ltl 'F has_run' => violated lasso
