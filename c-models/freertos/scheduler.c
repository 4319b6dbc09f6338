/* FreeRTOS on one core, from tasks.c and queue.c of V11. The files of this folder are read as one, with the program's own
   FreeRTOS.h, and take the place of any functions of the same names.

   A task is a thread and a bit. Only the most urgent ready tasks move, in any order, as they do with time slicing. Time
   is not modelled: a wait with a limit may end at any moment. */
#include "FreeRTOS.h"

enum { MAX_TASKS = 15, TASK_BITS = 0xfffe, PRIORITY_BITS = configMAX_PRIORITIES > 8 ? 8 : 3, NO_CEILING = 256 };
typedef unsigned short tasks;

#ifdef configTASK_NOTIFICATION_ARRAY_ENTRIES
#define NOTIFICATIONS configTASK_NOTIFICATION_ARRAY_ENTRIES
#else
#define NOTIFICATIONS 1
#endif

/* Without BASEPRI, a critical section masks every interrupt. */
#if defined configMAX_SYSCALL_INTERRUPT_PRIORITY && __ARM_ARCH_ISA_THUMB == 2 && __ARM_ARCH_PROFILE == 'M'
#define CEILING (configMAX_SYSCALL_INTERRUPT_PRIORITY)
#else
#define CEILING 0
#endif

struct tskTaskControlBlock {
  unsigned char number, priority, base_priority, mutexes;
  unsigned thread;
  void *argument;
};

extern unsigned long long __cverify_stopped;
extern __thread unsigned long long __cverify_runs_as;
extern short __cverify_ceiling, __cverify_running_priority;
_Bool __cverify_is_masked(void);
int __cverify_exception(void), __cverify_mask(void);
void __cverify_set_mask(int), __cverify_set_base_priority(unsigned char), __cverify_on_handlers(_Bool *has_some);

static struct tskTaskControlBlock task_table[MAX_TASKS + 1];
/* For each binary digit of a priority, the tasks that have it. */
static tasks with_digit[8];
/* A task that a handler has woken gets ready at the next switch. The holder is not pre-empted. */
static tasks ready, woken, suspended, deleted, holder;
static _Bool has_started, is_yield_wanted;
static unsigned char suspensions;
static __thread unsigned char self, critical_depth;

static tasks bit_of(unsigned char task) { return 1U << task & TASK_BITS; }
static _Bool in_handler(void) { return __cverify_exception() != 0; }

#define EACH_DIGIT(work) \
  if (PRIORITY_BITS > 3) { work(7); work(6); work(5); work(4); work(3); } \
  work(2); work(1); work(0)

/* From here to `enter`, each function is called in an atomic section. */
static tasks most_urgent(tasks among) {
#define NARROW(digit) among = among & with_digit[digit] ? among & with_digit[digit] : among
  EACH_DIGIT(NARROW);
  return among;
}

static void set_priority(unsigned char task, unsigned char priority) {
  task_table[task].priority = priority;
#define SET(digit) with_digit[digit] = (with_digit[digit] & ~bit_of(task)) | (priority >> digit & 1 ? bit_of(task) : 0)
  EACH_DIGIT(SET);
}

static void choose(void) {
  if (__cverify_running_priority != NO_CEILING) return;
  tasks running = has_started ? most_urgent(ready & ~suspended & ~deleted) : 0;
  __cverify_stopped = holder ? (TASK_BITS | 1) & ~holder : TASK_BITS & ~running;
}

static _Bool is_uninterruptible(void) { return (critical_depth != 0) | (suspensions != 0) | __cverify_is_masked(); }

void __cverify_on_mask_change(void) {
  if (self) holder = is_uninterruptible() || !configUSE_PREEMPTION ? bit_of(self) & ~suspended & ~deleted : 0;
  choose();
}

void __cverify_on_handler_end(void) {
  if (is_yield_wanted) ready |= woken, woken = 0;
  is_yield_wanted = 0;
  choose();
}

/* A handler whose priority the program does not set is taken to have one at which it may call the kernel. */
void __cverify_on_default_priority(int *priority, _Bool *is_fixed) { *priority = 255, *is_fixed = 1; }

/* Each of them tries again when it gets the processor, so the most urgent one wins. Says whether that one is more urgent
   than the running task. */
static _Bool wake(tasks *waiters) {
  tasks all = *waiters & ~ready, running = ready & ~suspended & ~deleted;
  *waiters = 0;
  if (in_handler()) woken |= all;
  else ready |= all;
  return all && !(most_urgent(all | running) & running);
}

/* Lets other tasks run until this one is woken, or its time is up, which it says. `owner` holds the mutex that it waits
   for. Whether a handler will ever come is not known, so a task that one could wake is never part of a deadlock. */
static _Bool block(tasks *waiters, TickType_t ticks, const struct tskTaskControlBlock *owner) {
  __cverify_fail_if(ticks != 0 && !has_started, "locking", "a call blocks before the scheduler has started");
  if (ticks == 0 || !self) return 1;
  __cverify_fail_if(is_uninterruptible(), "locking", "a task blocks in a critical section, or with the scheduler suspended");
  tasks me = bit_of(self);
  unsigned awaited = owner ? owner->thread : 0;
  _Bool has_handlers = 0;
  __cverify_on_handlers(&has_handlers);
  *waiters |= me;
  ready &= ~me;
  holder = 0;
  choose();
  __cverify_runs_as = 0;
  __VERIFIER_atomic_end();
  if (ticks != portMAX_DELAY || !INCLUDE_vTaskSuspend) {
    __VERIFIER_atomic_begin();
  } else if (owner) {
    __cverify_awaits(awaited, waiters);
    __cverify_atomic_when(((ready | woken) & me) != 0);
  } else if (has_handlers || configUSE_TICK_HOOK) {
    __cverify_idle_until(((ready | woken) & me) != 0);
  } else {
    __cverify_atomic_when(((ready | woken) & me) != 0);
  }
  _Bool is_late = !((ready | woken) & me);
  if (is_late) *waiters &= ~me;
  ready |= me;
  woken &= ~me;
  choose();
  __cverify_runs_as = me;
  __VERIFIER_atomic_end();
  __VERIFIER_atomic_begin();
  return is_late;
}

/* Around each call that is for tasks. Before the scheduler starts, the first leaves interrupts masked. */
static void enter(void) {
  __cverify_fail_if(in_handler(), "locking", "an interrupt handler calls a function of FreeRTOS that is not FromISR");
  __VERIFIER_atomic_begin();
  if (!has_started) __cverify_ceiling = CEILING;
}

static void leave(void) {
  __cverify_on_mask_change();
  __VERIFIER_atomic_end();
}

static void enter_from_handler(void) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(__cverify_running_priority < CEILING, "locking",
                    "a handler that is more urgent than configMAX_SYSCALL_INTERRUPT_PRIORITY calls FreeRTOS");
}

static void leave_from_handler(_Bool has_woken, BaseType_t *wants_switch) {
  if (has_woken && wants_switch) *wants_switch = pdTRUE;
  leave();
}

static void *allocate(size_t size, _Bool is_static) {
  return !is_static && __cverify_malloc_may_fail() && __VERIFIER_nondet_bool() ? NULL : __cverify_alloc_kept(size, 1);
}

void __cverify_on_yield(void) {
  __VERIFIER_atomic_begin();
  is_yield_wanted = in_handler();
  if (self && !is_uninterruptible()) ready |= woken, woken = holder = 0, choose();
  __VERIFIER_atomic_end();
  __VERIFIER_atomic_begin();
  leave();
}

void vPortYield(void) { __cverify_on_yield(); }

void vPortEnterCritical(void) {
  enter();
  critical_depth++;
  __cverify_ceiling = CEILING;
  leave();
}

void vPortExitCritical(void) {
  enter();
  __cverify_fail_if(critical_depth == 0, "locking", "a critical section that was not entered is left");
  if (critical_depth) critical_depth--;
  if (critical_depth == 0 && has_started) __cverify_ceiling = NO_CEILING;
  leave();
}

void vTaskEnterCritical(void) { vPortEnterCritical(); }
void vTaskExitCritical(void) { vPortExitCritical(); }
void vPortDisableInterrupts(void) { __cverify_set_mask(1); }
void vPortEnableInterrupts(void) { __cverify_set_mask(0); }

static int mask_interrupts(void) {
  int was_masked = __cverify_mask();
  __cverify_set_mask(1);
  return was_masked;
}

#ifdef __ARM_ARCH_PROFILE
uint32_t ulSetInterruptMaskFromISR(void) { return mask_interrupts(); }
void vClearInterruptMaskFromISR(uint32_t was_masked) { __cverify_set_mask(was_masked); }
uint32_t ulSetInterruptMask(void) { return mask_interrupts(); }
void vClearInterruptMask(uint32_t was_masked) { __cverify_set_mask(was_masked); }
#else
UBaseType_t xPortSetInterruptMask(void) { return mask_interrupts(); }
void vPortClearInterruptMask(UBaseType_t was_masked) { __cverify_set_mask(was_masked); }
#endif

void *pvPortMalloc(size_t size) { return __cverify_malloc_may_fail() && __VERIFIER_nondet_bool() ? NULL : __cverify_alloc(size, 0); }
void vPortFree(void *block) { if (block) __cverify_free(block); }

