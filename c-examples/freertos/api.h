#include "FreeRTOS.h"

typedef struct tskTaskControlBlock *TaskHandle_t;
typedef struct QueueDefinition *QueueHandle_t;

BaseType_t xTaskCreate(void (*)(void *), const char *, uint16_t, void *, UBaseType_t, TaskHandle_t *);
void vTaskStartScheduler(void), vTaskDelay(TickType_t), vTaskDelete(TaskHandle_t), vPortEnterCritical(void), vPortExitCritical(void);
QueueHandle_t xQueueGenericCreate(UBaseType_t, UBaseType_t, uint8_t), xQueueCreateMutex(uint8_t);
BaseType_t xQueueGenericSend(QueueHandle_t, const void *, TickType_t, BaseType_t), xQueueSemaphoreTake(QueueHandle_t, TickType_t);
BaseType_t xQueueGenericSendFromISR(QueueHandle_t, const void *, BaseType_t *, BaseType_t);
BaseType_t xQueueReceive(QueueHandle_t, void *, TickType_t);
void vTaskGenericNotifyGiveFromISR(TaskHandle_t, UBaseType_t, BaseType_t *);
uint32_t ulTaskGenericNotifyTake(UBaseType_t, BaseType_t, TickType_t);

#define taskENTER_CRITICAL vPortEnterCritical
#define taskEXIT_CRITICAL vPortExitCritical
#define xQueueCreate(length, size) xQueueGenericCreate(length, size, 0)
#define xQueueSend(queue, item, ticks) xQueueGenericSend(queue, item, ticks, 0)
#define xQueueSendFromISR(queue, item, woken) xQueueGenericSendFromISR(queue, item, woken, 0)
#define xSemaphoreCreateMutex() xQueueCreateMutex(1)
#define xSemaphoreTake xQueueSemaphoreTake
#define xSemaphoreGive(semaphore) xQueueGenericSend(semaphore, NULL, 0, 0)
#define vTaskNotifyGiveFromISR(task, woken) vTaskGenericNotifyGiveFromISR(task, 0, woken)
#define ulTaskNotifyTake(clears, ticks) ulTaskGenericNotifyTake(0, clears, ticks)
