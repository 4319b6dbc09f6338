/* Atomic context. Spin locks count in __cverify_locks_held, sleeping locks here. */
__thread unsigned __cverify_mutexes_held;
static __thread unsigned preemption_off;

int in_interrupt(void) { return __cverify_interrupt_level != NO_INTERRUPT || __cverify_softirqs_off; }
int in_hardirq(void) { return __cverify_interrupt_level == HARD_INTERRUPT; }
int in_atomic(void) { return __cverify_locks_held || preemption_off || __cverify_softirqs_off; }
int irqs_disabled(void) { return __cverify_irqs_off; }

void __cverify_might_sleep_if(_Bool sleeps) {
  __cverify_fail_if(sleeps && (__cverify_locks_held || preemption_off || __cverify_softirqs_off || __cverify_irqs_off),
                    "locking", "a call that may sleep is made in atomic context");
}

void might_sleep(void) { __cverify_might_sleep_if(1); }

/* After an entry point or callback that runs in process context. */
void __cverify_on_return(void) {
  __cverify_fail_if(__cverify_locks_held || __cverify_mutexes_held, "locking", "the driver returns with a lock held");
  __cverify_fail_if(!__cverify_locks_held && __cverify_interrupt_level == NO_INTERRUPT &&
                        (preemption_off || __cverify_softirqs_off || __cverify_irqs_off),
                    "locking", "the driver returns with interrupts or preemption off");
}

void preempt_disable(void) { preemption_off++; }
void preempt_enable(void) { preemption_off--; }

/* Returns the flags that restore the state before. */
unsigned long __cverify_set_irqs_off(_Bool off) {
  __cverify_on_locks_changing();
  _Bool before = __cverify_irqs_off;
  __cverify_irqs_off = off;
  __cverify_on_locks_changed();
  return before;
}

void local_bh_disable(void) {
  __cverify_on_locks_changing();
  __cverify_softirqs_off++;
  __cverify_on_locks_changed();
}

void local_bh_enable(void) {
  __cverify_on_locks_changing();
  __cverify_softirqs_off--;
  __cverify_on_locks_changed();
}

void __cverify_bug(void) {
  __cverify_fail_if(1, "assert", "BUG or BUG_ON is hit");
  __cverify_exit();
}
