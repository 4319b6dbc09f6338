/* Semaphores and completions: a count that waiters take from. */
extern __thread _Bool __cverify_is_process;
static const unsigned COMPLETE_FOR_ALL = -1;

static _Bool take(unsigned *count) {
  _Bool available = *count > 0;
  *count -= available && *count != COMPLETE_FOR_ALL;
  return available;
}

void __cverify_count_down(unsigned *count) {
  might_sleep();
  __cverify_atomic_when(*count > 0);
  take(count);
  __VERIFIER_atomic_end();
}

/* A user can always kill a process. Elsewhere a signal is no way out of a deadlock. */
_Bool __cverify_count_down_interruptible(unsigned *count) {
  might_sleep();
  __cverify_atomic_when_or_spuriously(*count > 0 || __cverify_is_process);
  _Bool taken = take(count);
  __VERIFIER_atomic_end();
  return taken;
}

_Bool __cverify_try_count_down(unsigned *count) {
  __VERIFIER_atomic_begin();
  _Bool taken = take(count);
  __VERIFIER_atomic_end();
  return taken;
}

void __cverify_count_up(unsigned *count) {
  __VERIFIER_atomic_begin();
  *count += *count != COMPLETE_FOR_ALL;
  __VERIFIER_atomic_end();
}
