enum { MAX_VALUE = 2147483647 };

static int fail(int error) {
  __cverify_errno = error;
  return -1;
}

int sem_init(unsigned *semaphore, int shared, unsigned value) {
  if (value > MAX_VALUE) return fail(EINVAL);
  __VERIFIER_atomic_begin();
  *semaphore = value;
  __VERIFIER_atomic_end();
  return 0;
}

int sem_destroy(unsigned *semaphore) { return 0; }

int sem_wait(unsigned *semaphore) {
  __cverify_on_cancellation_point();
  __cverify_atomic_when(*semaphore > 0 || (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation));
  if (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation && *semaphore == 0) {
    __VERIFIER_atomic_end();
    __cverify_on_cancellation_point();
    __cverify_exit_thread();
  }
  --*semaphore;
  __VERIFIER_atomic_end();
  return 0;
}

static int take_or_fail(unsigned *semaphore, int error) {
  __VERIFIER_atomic_begin();
  _Bool available = *semaphore > 0;
  *semaphore -= available;
  __VERIFIER_atomic_end();
  return available ? 0 : fail(error);
}

int sem_trywait(unsigned *semaphore) { return take_or_fail(semaphore, EAGAIN); }
int sem_timedwait(unsigned *semaphore, const void *deadline) { return __cverify_on_cancellation_point(), take_or_fail(semaphore, ETIMEDOUT); }

int sem_post(unsigned *semaphore) {
  __VERIFIER_atomic_begin();
  _Bool has_room = *semaphore < MAX_VALUE;
  *semaphore += has_room;
  __VERIFIER_atomic_end();
  return has_room ? 0 : fail(EOVERFLOW);
}

int sem_getvalue(unsigned *semaphore, int *result) {
  __VERIFIER_atomic_begin();
  int value = *semaphore;
  __VERIFIER_atomic_end();
  *result = value;
  return 0;
}
