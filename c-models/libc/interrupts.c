/* A handler is a thread of its own, as if on another processor. That covers all it can do on top of
   a thread too, except that the thread beneath cannot move, which matters when it holds a lock.
   So a thread that holds a lock with interrupts on may offer itself. The next handler lands on it,
   and until that returns, the thread can neither release a lock nor change its interrupt state. */
static unsigned char offered_to;
static unsigned offered_by;
static _Bool occupied;
static __thread _Bool offering, landed;

void __cverify_on_locks_changing(void) {
  if (!offering) return;
  __cverify_atomic_when(!occupied);
  offered_to = NO_INTERRUPT;
  offered_by = 0;
  offering = 0;
  __VERIFIER_atomic_end();
}

void __cverify_on_locks_changed(void) {
  __cverify_on_locks_changing();
  if (__cverify_irqs_off || __cverify_locks_held == 0 || __VERIFIER_nondet_bool()) return;
  __VERIFIER_atomic_begin();
  if (offered_to == NO_INTERRUPT) {
    offered_to = __cverify_softirqs_off ? HARD_INTERRUPT : SOFT_INTERRUPT;
    offered_by = __cverify_thread() + 1;
    offering = 1;
  }
  __VERIFIER_atomic_end();
}

/* Called in an atomic section, before waiting for a spin lock. */
void __cverify_on_spin(unsigned owner) {
  __cverify_fail_if(landed && owner == offered_by, "locking",
                    "an interrupt needs a lock that the interrupted thread took with interrupts on");
}

/* These two are called in an atomic section. */
void __cverify_enter_interrupt(unsigned char level) {
  landed = offered_to != NO_INTERRUPT && level >= offered_to && !occupied;
  if (landed) occupied = 1;
  __cverify_interrupt_level = level;
  __cverify_irqs_off = level == HARD_INTERRUPT;
  __cverify_softirqs_off = 1;
}

void __cverify_leave_interrupt(void) {
  __cverify_fail_if(__cverify_locks_held != 0, "locking", "an interrupt handler returns with a lock held");
  if (landed) occupied = 0;
  landed = 0;
  __cverify_interrupt_level = NO_INTERRUPT;
  __cverify_irqs_off = 0;
  __cverify_softirqs_off = 0;
}

/* Around each run of a handler that the command line names. */
void __cverify_irq_enter(void) {
  __VERIFIER_atomic_begin();
  __cverify_enter_interrupt(HARD_INTERRUPT);
  __VERIFIER_atomic_end();
}

void __cverify_irq_exit(void) {
  __cverify_on_return();
  __VERIFIER_atomic_begin();
  __cverify_leave_interrupt();
  __VERIFIER_atomic_end();
}
