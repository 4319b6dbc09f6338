/* One core and its interrupt controller. Priorities are Cortex-M's: a lower number is more urgent (ARMv7-M, B1.5.4).
   Any other processor has one mask, which a handler sets as it begins. */
enum { ENABLED = 0x80, NMI = 2, PEND_SV = 14, SYSTICK = 15, FIRST_LINE = 16, THREAD_MODE = 256 };
typedef unsigned long long threads;
typedef __typeof__(__builtin_choose_expr(sizeof(int) == 4, 0U, 0UL)) word;

/* A thread moves only while these have no bit in common. */
threads __cverify_stopped;
__thread threads __cverify_runs_as = 1;

/* Laid out as AVR's SREG, as NVIC_ISER, and by the exception's number. */
unsigned char __cverify_status = ENABLED;
word __cverify_lines[16];
unsigned char __cverify_priorities[512];
/* A scheduler masks the priorities from this one on. */
short __cverify_ceiling = THREAD_MODE;
/* Of what is running. */
short __cverify_running_priority = THREAD_MODE;

static unsigned char base_priority;
static _Bool masks_faults, is_ticking, has_lines, is_switch_pending, waits_for_unmasking, guesses_priorities, are_priorities_unknown;
static __thread int exception;
static __thread short outer_priority;
static __thread threads outer_stopped;

void __cverify_on_mask_change(void), __cverify_on_yield(void), __cverify_on_handler_end(void);
void __cverify_on_default_priority(int *priority, _Bool *is_fixed);

/* Called in an atomic section, as is the next. */
_Bool __cverify_is_masked(void) { return !(__cverify_status & ENABLED) | masks_faults | (base_priority != 0); }

void __cverify_reset(_Bool is_masked, _Bool enables_lines, _Bool starts_tick, _Bool may_nest) {
  if (is_masked) __cverify_status = 0;
  waits_for_unmasking = is_masked;
  has_lines = enables_lines;
  is_ticking = !starts_tick;
  guesses_priorities = may_nest;
}

/* Code that is not given may enable any interrupt, and perhaps changes priorities. */
void __cverify_on_external(void) {
  __VERIFIER_atomic_begin();
  if (waits_for_unmasking) __cverify_status = ENABLED;
  waits_for_unmasking = has_lines = 0;
  is_ticking = 1;
  are_priorities_unknown = guesses_priorities;
  __VERIFIER_atomic_end();
}

static int read(const unsigned char *variable) {
  __VERIFIER_atomic_begin();
  int value = *variable;
  __VERIFIER_atomic_end();
  return value;
}

int __cverify_mask(void) { return !(read(&__cverify_status) & ENABLED); }
int __cverify_fault_mask(void) { return read((unsigned char *)&masks_faults); }
int __cverify_base_priority(void) { return read(&base_priority); }
int __cverify_exception(void) { return exception; }

void __cverify_set_mask(int is_masked) {
  __VERIFIER_atomic_begin();
  __cverify_status = is_masked & 1 ? 0 : ENABLED;
  waits_for_unmasking &= is_masked & 1;
  __cverify_on_mask_change();
  __VERIFIER_atomic_end();
}

void __cverify_set_fault_mask(int is_masked) {
  __VERIFIER_atomic_begin();
  masks_faults = is_masked & 1;
  __cverify_on_mask_change();
  __VERIFIER_atomic_end();
}

void __cverify_set_base_priority(unsigned char priority) {
  __VERIFIER_atomic_begin();
  base_priority = priority;
  __cverify_on_mask_change();
  __VERIFIER_atomic_end();
}

void __cverify_raise_base_priority(unsigned char priority) {
  int present = __cverify_base_priority();
  if (priority != 0 && (present == 0 || priority < present)) __cverify_set_base_priority(priority);
}

/* RISC-V's csrrs, csrrc and csrrw, by their last letter. Only the bit that enables interrupts is kept. */
size_t __cverify_change_mstatus(int how, size_t bits) {
  enum { MIE = 8 };
  __VERIFIER_atomic_begin();
  size_t old = __cverify_mask() ? 0 : MIE;
  if (how == 'w' || (bits & MIE)) __cverify_set_mask(how == 'c' || !(bits & MIE));
  __VERIFIER_atomic_end();
  return old;
}

/* SYST_CSR: the counter runs, and asks for the exception. */
void __cverify_control_tick(word value) {
  __VERIFIER_atomic_begin();
  is_ticking = (value & 3) == 3;
  __VERIFIER_atomic_end();
}

/* ICSR. */
void __cverify_control_interrupts(word value) {
  if (!(value >> 28 & 1)) return;
  __VERIFIER_atomic_begin();
  is_switch_pending = 1;
  __VERIFIER_atomic_end();
  __cverify_on_yield();
}

/* The handler's priority, or -1 if it is in the table. One whose number is unknown may have any. */
int __cverify_prepare_handler(int number, _Bool are_set) {
  int priority = 0;
  _Bool is_fixed = 0;
  __cverify_on_default_priority(&priority, &is_fixed);
  __cverify_runs_as = 0;
  return !are_set ? priority : number ? -1 : is_fixed ? priority : __VERIFIER_nondet_uchar();
}

/* With no `bit` nothing can pre-empt the handler, and its whole run is an atomic section. */
void __cverify_begin_handler(int number, int fixed, threads bit, _Bool masks) {
  unsigned line = number < FIRST_LINE ? 0 : number - FIRST_LINE;
  __cverify_idle_until(
      number == NMI ||
      ((__cverify_status & ENABLED) && !masks_faults &&
       (number == SYSTICK ? is_ticking : number == PEND_SV ? is_switch_pending
                          : number < FIRST_LINE || !has_lines || (__cverify_lines[line / 32] >> line % 32 & 1)) &&
       (fixed < 0 ? __cverify_priorities[number] : fixed) < __cverify_ceiling &&
       (!base_priority || (fixed < 0 ? __cverify_priorities[number] : fixed) < base_priority) &&
       (masks || sizeof(int) == 2 || !bit || are_priorities_unknown ||
        (fixed < 0 ? __cverify_priorities[number] : fixed) < __cverify_running_priority)));
  int priority = number == NMI ? -2 : fixed < 0 ? __cverify_priorities[number] : fixed;
  if (bit && are_priorities_unknown && priority >= __cverify_running_priority)
    __VERIFIER_assume(__cverify_guess("the priorities that a function without a body sets", (_Bool)0));
  exception = number ? number : FIRST_LINE;
  if (number == PEND_SV) is_switch_pending = 0;
  outer_priority = __cverify_running_priority;
  __cverify_running_priority = priority;
  if (masks) __cverify_status = 0;
  if (!bit) return;
  outer_stopped = __cverify_stopped;
  __cverify_stopped = ~bit;
  __cverify_runs_as = bit;
  __VERIFIER_atomic_end();
}

void __cverify_end_handler(int number, int fixed, threads bit, _Bool masks) {
  if (bit) {
    __VERIFIER_atomic_begin();
    __cverify_stopped = outer_stopped;
    __cverify_runs_as = 0;
  }
  if (masks || sizeof(int) == 2) __cverify_status = ENABLED;
  __cverify_running_priority = outer_priority;
  exception = outer_priority = outer_stopped = 0;
  __cverify_on_handler_end();
  __VERIFIER_atomic_end();
}
