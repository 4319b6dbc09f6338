/* The functions of CMSIS, of avr-libc and of IAR's compiler, for a program that only declares them. With their own
   headers they are assembly and registers, which the front end sends to the same model. */
extern unsigned __cverify_lines[];
extern unsigned char __cverify_priorities[];
int __cverify_mask(void), __cverify_fault_mask(void), __cverify_base_priority(void), __cverify_exception(void);
void __cverify_set_mask(int), __cverify_set_fault_mask(int), __cverify_control_tick(unsigned);
void __cverify_set_base_priority(unsigned char), __cverify_raise_base_priority(unsigned char);

void __disable_irq(void) { __cverify_set_mask(1); }
void __enable_irq(void) { __cverify_set_mask(0); }
void __disable_interrupt(void) { __cverify_set_mask(1); }
void __enable_interrupt(void) { __cverify_set_mask(0); }
void cli(void) { __cverify_set_mask(1); }
void sei(void) { __cverify_set_mask(0); }
void avr_cli(void) { __cverify_set_mask(1); }
void avr_sei(void) { __cverify_set_mask(0); }
void __disable_fault_irq(void) { __cverify_set_fault_mask(1); }
void __enable_fault_irq(void) { __cverify_set_fault_mask(0); }
unsigned __get_PRIMASK(void) { return __cverify_mask(); }
void __set_PRIMASK(unsigned value) { __cverify_set_mask(value); }
unsigned __get_interrupt_state(void) { return __cverify_mask(); }
void __set_interrupt_state(unsigned value) { __cverify_set_mask(value); }
unsigned __get_FAULTMASK(void) { return __cverify_fault_mask(); }
void __set_FAULTMASK(unsigned value) { __cverify_set_fault_mask(value); }
unsigned __get_BASEPRI(void) { return __cverify_base_priority(); }
void __set_BASEPRI(unsigned value) { __cverify_set_base_priority(value); }
void __set_BASEPRI_MAX(unsigned value) { __cverify_raise_base_priority(value); }
unsigned __get_IPSR(void) { return __cverify_exception(); }

/* A wait may end at any time. */
void __WFI(void) {}
void __WFE(void) {}
void __SEV(void) {}
void __NOP(void) {}
void __DSB(void) {}
void __DMB(void) {}
void __ISB(void) {}
void __no_operation(void) {}
void sleep_cpu(void) {}
void avr_nop(void) {}
void avr_sleep(void) {}
void avr_wdr(void) {}

static void set_line(int line, _Bool is_enabled) {
  if (line < 0) return;
  __VERIFIER_atomic_begin();
  __cverify_lines[line / 32] = (__cverify_lines[line / 32] & ~(1U << line % 32)) | (unsigned)is_enabled << line % 32;
  __VERIFIER_atomic_end();
}

void NVIC_EnableIRQ(int line) { set_line(line, 1); }
void __NVIC_EnableIRQ(int line) { set_line(line, 1); }
void NVIC_DisableIRQ(int line) { set_line(line, 0); }
void __NVIC_DisableIRQ(int line) { set_line(line, 0); }

void NVIC_SetPriority(int line, unsigned priority) {
  __VERIFIER_atomic_begin();
  __cverify_priorities[line + 16] = priority << (8 - __cverify_setting("__NVIC_PRIO_BITS", 4));
  __VERIFIER_atomic_end();
}

void __NVIC_SetPriority(int line, unsigned priority) { NVIC_SetPriority(line, priority); }

unsigned SysTick_Config(unsigned long ticks) {
  if (ticks - 1 > 0xffffff) return 1;
  NVIC_SetPriority(-1, 255);
  __cverify_control_tick(7);
  return 0;
}
