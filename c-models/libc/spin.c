/* A spin lock is one int. Only `locked` decides what happens, so slicing removes the owner. */
struct spin { short locked; unsigned short owner; };

static unsigned short self(void) { return __cverify_thread() + 1; }

static void take(struct spin *lock) {
  lock->locked = 1;
  lock->owner = self();
  __cverify_locks_held++;
  __cverify_acquired(lock, 1);
}

int pthread_spin_init(struct spin *lock, int shared) {
  __VERIFIER_atomic_begin();
  lock->locked = 0;
  lock->owner = 0;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_spin_destroy(struct spin *lock) { return 0; }

int pthread_spin_lock(struct spin *lock) {
  __cverify_awaits(lock->owner - 1, lock);
  __cverify_atomic_when(!lock->locked);
  take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}

int pthread_spin_trylock(struct spin *lock) {
  int error = 0;
  __VERIFIER_atomic_begin();
  if (lock->locked) error = EBUSY;
  else take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

int pthread_spin_unlock(struct spin *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(!lock->locked || lock->owner != self(), "locking",
                    "a thread unlocks a spin lock that it does not hold");
  lock->locked = 0;
  lock->owner = 0;
  __cverify_locks_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}
