/* Readers may enter while a writer waits, as in glibc by default. `holder` is the writer, or the latest reader while
   that one holds the lock: in some order of entering, that is the one to blame for a deadlock. */
struct rwlock { unsigned readers, written, holder; };
static __thread unsigned read_locks_held;

int pthread_rwlock_init(struct rwlock *lock, const void *attributes) {
  __VERIFIER_atomic_begin();
  lock->readers = 0;
  lock->written = 0;
  lock->holder = 0;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_rwlock_destroy(struct rwlock *lock) { return 0; }

static void take_to_read(struct rwlock *lock) {
  lock->readers++;
  lock->holder = __cverify_thread() + 1;
  read_locks_held++;
  __cverify_locks_held++;
  __cverify_acquired(lock, 0);
}

static void take_to_write(struct rwlock *lock) {
  lock->written = 1;
  lock->holder = __cverify_thread() + 1;
  __cverify_locks_held++;
  __cverify_acquired(lock, 1);
}

int pthread_rwlock_rdlock(struct rwlock *lock) {
  __cverify_awaits(lock->holder - 1, lock);
  __cverify_atomic_when(!lock->written);
  take_to_read(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}

int pthread_rwlock_wrlock(struct rwlock *lock) {
  __cverify_awaits(lock->holder - 1, lock);
  __cverify_atomic_when(!lock->written && lock->readers == 0);
  take_to_write(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}

int pthread_rwlock_tryrdlock(struct rwlock *lock) {
  int error = 0;
  __VERIFIER_atomic_begin();
  if (lock->written) error = EBUSY;
  else take_to_read(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

int pthread_rwlock_trywrlock(struct rwlock *lock) {
  int error = 0;
  __VERIFIER_atomic_begin();
  if (lock->written || lock->readers > 0) error = EBUSY;
  else take_to_write(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

int pthread_rwlock_timedrdlock(struct rwlock *lock, const void *deadline) {
  return pthread_rwlock_tryrdlock(lock) ? ETIMEDOUT : 0;
}

int pthread_rwlock_timedwrlock(struct rwlock *lock, const void *deadline) {
  return pthread_rwlock_trywrlock(lock) ? ETIMEDOUT : 0;
}

int pthread_rwlock_unlock(struct rwlock *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  _Bool held = lock->written ? lock->holder == __cverify_thread() + 1 : lock->readers > 0 && read_locks_held > 0;
  __cverify_fail_if(!held, "locking", "a thread unlocks a read-write lock that it does not hold");
  read_locks_held -= !lock->written;
  if (lock->written) lock->written = 0;
  else if (lock->readers) lock->readers--;
  lock->holder = lock->holder == __cverify_thread() + 1 ? 0 : lock->holder;
  __cverify_locks_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}
