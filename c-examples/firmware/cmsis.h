/* The parts of a device header and of CMSIS that the examples use, in the forms that the real ones have. */
#include <stdint.h>

typedef enum { SysTick_IRQn = -1, TIM2_IRQn = 28, USART1_IRQn = 37 } IRQn_Type;
typedef struct { volatile uint32_t ISER[8], reserved0[24], ICER[8], reserved1[152]; volatile uint8_t IP[240]; } NVIC_Type;
typedef struct { volatile uint32_t CTRL, LOAD, VAL; } SysTick_Type;
typedef struct { volatile uint32_t SR, DR; } USART_Type;

#define NVIC ((NVIC_Type *)0xE000E100UL)
#define SysTick ((SysTick_Type *)0xE000E010UL)
#define USART1 ((USART_Type *)0x40011000UL)

static inline void __disable_irq(void) { __asm volatile("cpsid i" : : : "memory"); }
static inline void __enable_irq(void) { __asm volatile("cpsie i" : : : "memory"); }
static inline void __set_PRIMASK(uint32_t mask) { __asm volatile("MSR primask, %0" : : "r"(mask) : "memory"); }
static inline void __set_BASEPRI(uint32_t priority) { __asm volatile("MSR basepri, %0" : : "r"(priority) : "memory"); }
#define __WFI() __asm volatile("wfi" : : : "memory")

static inline uint32_t __get_PRIMASK(void) {
  uint32_t mask;
  __asm volatile("MRS %0, primask" : "=r"(mask));
  return mask;
}

static inline void NVIC_EnableIRQ(IRQn_Type line) { NVIC->ISER[(uint32_t)line >> 5] = 1UL << (line & 31); }
static inline void NVIC_DisableIRQ(IRQn_Type line) { NVIC->ICER[(uint32_t)line >> 5] = 1UL << (line & 31); }
static inline void NVIC_SetPriority(IRQn_Type line, uint32_t priority) { NVIC->IP[(uint32_t)line] = (uint8_t)(priority << 4); }
