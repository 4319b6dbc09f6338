/* Waiters are counted, not named. A signal turns one sleeper into a wake-up, which any waiter may
   take. Nobody starts to wait while wake-ups are pending, so they go only to threads that were
   waiting when they were sent. Taking one needs no mutex, so that delay always ends. */
struct condition { unsigned sleepers, wakeups; };

int pthread_mutex_lock(void *), __cverify_release_mutex(void *);

int pthread_cond_init(struct condition *condition, const void *attributes) {
  __VERIFIER_atomic_begin();
  condition->sleepers = 0;
  condition->wakeups = 0;
  __VERIFIER_atomic_end();
  return 0;
}

/* The memory may be freed as soon as this returns, even if woken threads have not run yet.
   POSIX leaves the call undefined while a thread sleeps, and glibc then waits for that thread. */
int pthread_cond_destroy(struct condition *condition) {
  __cverify_atomic_when(condition->wakeups == 0 && condition->sleepers == 0);
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_cond_signal(struct condition *condition) {
  __VERIFIER_atomic_begin();
  unsigned woken = condition->sleepers > 0;
  condition->sleepers -= woken;
  condition->wakeups += woken;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_cond_broadcast(struct condition *condition) {
  __VERIFIER_atomic_begin();
  condition->wakeups += condition->sleepers;
  condition->sleepers = 0;
  __VERIFIER_atomic_end();
  return 0;
}

static int wait(struct condition *condition, void *mutex, _Bool timed) {
  __cverify_on_locks_changing();
  /* Passing early is a spurious wake-up. It spares counterexamples the switches of the delay. */
  __cverify_atomic_when_or_spuriously(condition->wakeups == 0);
  int error = __cverify_release_mutex(mutex);
  _Bool asleep = !error && condition->wakeups == 0;
  condition->sleepers += asleep;
  __VERIFIER_atomic_end();
  if (error) return error;
  _Bool is_signalled = 0;
  if (asleep) {
    __cverify_atomic_when_or_spuriously(timed || condition->wakeups > 0 ||
                                        (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation));
    unsigned signalled = condition->wakeups > 0;
    condition->wakeups -= signalled;
    condition->sleepers -= !signalled;
    __VERIFIER_atomic_end();
    is_signalled = signalled;
    if (timed && !signalled && __VERIFIER_nondet_bool()) error = ETIMEDOUT;
  }
  pthread_mutex_lock(mutex);
  /* A thread that has taken a signal goes on, so that none is lost with it. */
  if (!is_signalled) __cverify_on_cancellation_point();
  return error;
}

int pthread_cond_wait(struct condition *condition, void *mutex) { return wait(condition, mutex, 0); }

int pthread_cond_timedwait(struct condition *condition, void *mutex, const void *deadline) {
  return wait(condition, mutex, 1);
}
