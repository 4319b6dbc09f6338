/* As much of FreeRTOS's interface as the examples use, so that they need no copy of it. An application has the real one. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define configUSE_PREEMPTION 1
#define configMAX_PRIORITIES 5
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x50
#define configUSE_IDLE_HOOK 0
#define configUSE_TICK_HOOK 0
#define configTASK_NOTIFICATION_ARRAY_ENTRIES 1
#define INCLUDE_vTaskSuspend 1

typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uint32_t TickType_t;
enum { pdFALSE, pdTRUE, pdFAIL = 0, pdPASS, errCOULD_NOT_ALLOCATE_REQUIRED_MEMORY = -1 };
#define portMAX_DELAY ((TickType_t)-1)
