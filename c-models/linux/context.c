/* Atomic context (include/linux/preempt.h, kernel/softirq.c, kernel/irq/handle.c, kernel/sched/core.c). Spin locks count in
   __cverify_locks_held, sleeping locks here. */
__thread unsigned __cverify_mutexes_held, __cverify_preemption_off;

enum { SOFTIRQ_OFFSET = 0x100, HARDIRQ_OFFSET = 0x10000, INTERRUPT_FLAG = 0x200 };

int preempt_count(void) {
  _Bool serves_softirq = __cverify_interrupt_level == SOFT_INTERRUPT;
  unsigned softirqs_off = __cverify_softirqs_off - (__cverify_interrupt_level != NO_INTERRUPT);
  return __cverify_locks_held + __cverify_preemption_off + (2 * softirqs_off + serves_softirq) * SOFTIRQ_OFFSET +
         (__cverify_interrupt_level == HARD_INTERRUPT) * HARDIRQ_OFFSET;
}

void __cverify_might_sleep_if(_Bool sleeps) {
  __cverify_fail_if(sleeps && (__cverify_locks_held || __cverify_preemption_off || __cverify_softirqs_off || __cverify_irqs_off),
                    "locking", "a call that may sleep is made in atomic context");
}

void might_sleep(void) { __cverify_might_sleep_if(1); }
void might_resched(void) { might_sleep(); }
void might_fault(void) { might_sleep(); }
void __might_fault(void) { might_sleep(); }
void __might_sleep(void) { might_sleep(); }
void __might_resched(void) { might_sleep(); }

int _cond_resched(void) {
  might_sleep();
  return cverify_maybe();
}

/* After an entry point or callback that runs in process context. */
void __cverify_on_return(void) {
  __cverify_fail_if(__cverify_locks_held || __cverify_mutexes_held, "locking", "the driver returns with a lock held");
  if ((__cverify_locks_held || __cverify_mutexes_held) && cverify_maybe()) __cverify_keeps_lock();
  __cverify_fail_if(!__cverify_locks_held && __cverify_interrupt_level == NO_INTERRUPT &&
                        (__cverify_preemption_off || __cverify_softirqs_off || __cverify_irqs_off),
                    "locking", "the driver returns with interrupts or preemption off");
}

void __preempt_count_add(int count) { __cverify_preemption_off += count; }
void __preempt_count_sub(int count) { __cverify_preemption_off -= count; }
void preempt_count_add(int count) { __preempt_count_add(count); }
void preempt_count_sub(int count) { __preempt_count_sub(count); }

/* Being preempted is a switch of threads like any other. */
_Bool should_resched(void) { return 0; }

_Bool __preempt_count_dec_and_test(void) {
  __preempt_count_sub(1);
  return 0;
}

unsigned long arch_local_save_flags(void) { return __cverify_irqs_off ? 0 : INTERRUPT_FLAG; }

void arch_local_irq_restore(unsigned long flags) {
  _Bool off = !(flags & INTERRUPT_FLAG);
  __cverify_fail_if(!off && __cverify_interrupt_level == HARD_INTERRUPT, "locking", "an interrupt handler turns interrupts on");
  __cverify_on_locks_changing();
  __cverify_irqs_off = off;
  __cverify_on_locks_changed();
}

void arch_local_irq_enable(void) { arch_local_irq_restore(INTERRUPT_FLAG); }
void arch_local_irq_disable(void) { arch_local_irq_restore(0); }

unsigned long arch_local_irq_save(void) {
  unsigned long flags = arch_local_save_flags();
  arch_local_irq_disable();
  return flags;
}

void local_bh_disable(void) {
  __cverify_on_locks_changing();
  __cverify_softirqs_off++;
  __cverify_on_locks_changed();
}

void local_bh_enable(void) {
  __cverify_fail_if(__cverify_interrupt_level == HARD_INTERRUPT, "locking", "an interrupt handler turns softirqs on");
  __cverify_on_locks_changing();
  __cverify_softirqs_off--;
  __cverify_on_locks_changed();
}

void __local_bh_disable_ip(void) { local_bh_disable(); }
void __local_bh_enable_ip(void) { local_bh_enable(); }

void __cverify_bug(void) {
  __cverify_fail_if(1, "assert", "BUG or BUG_ON is hit");
  __cverify_exit();
}

void panic(void) { __cverify_bug(); }

/* kernel/time/timer.c. Time is not modelled, so a delay is no longer than any other step. */
void msleep(void) { might_sleep(); }
void usleep_range_state(void) { might_sleep(); }
void __udelay(void) {}
void __ndelay(void) {}
void __const_udelay(void) {}
void cpu_relax(void) {}

/* The time is rounded up by as much as two ticks. */
unsigned long msleep_interruptible(unsigned time) {
  might_sleep();
  return cverify_maybe() ? cverify_between(0, time + 20L) : 0;
}
