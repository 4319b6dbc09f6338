void spin_lock_init(spinlock_t *lock) {
  __VERIFIER_atomic_begin();
  lock->locked = 0;
  lock->owner = 0;
  __VERIFIER_atomic_end();
}

/* A step of its own, since the wait that follows such a fault never ends. */
static void check_owner(spinlock_t *lock) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(lock->owner == __cverify_thread() + 1, "locking", "a thread takes a spin lock that it already holds");
  __cverify_on_spin(lock->owner);
  __VERIFIER_atomic_end();
}

static void take(spinlock_t *lock) {
  lock->locked = 1;
  lock->owner = __cverify_thread() + 1;
  __cverify_locks_held++;
  __cverify_acquired(lock, 1);
}

void spin_lock(spinlock_t *lock) {
  check_owner(lock);
  __cverify_atomic_when(!lock->locked);
  take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

int spin_trylock(spinlock_t *lock) {
  __VERIFIER_atomic_begin();
  _Bool available = !lock->locked;
  if (available) take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return available;
}

void spin_unlock(spinlock_t *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(lock->owner != __cverify_thread() + 1, "locking", "a thread releases a spin lock that it does not hold");
  lock->locked = 0;
  lock->owner = 0;
  __cverify_locks_held -= __cverify_locks_held > 0;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

int spin_is_locked(spinlock_t *lock) { return __atomic_load_n(&lock->locked, 5); }

void rwlock_init(rwlock_t *lock) {
  __VERIFIER_atomic_begin();
  lock->readers = 0;
  spin_lock_init(&lock->writer);
  __VERIFIER_atomic_end();
}

void read_lock(rwlock_t *lock) {
  check_owner(&lock->writer);
  __cverify_atomic_when(!lock->writer.locked);
  lock->readers++;
  __cverify_locks_held++;
  __cverify_acquired(&lock->writer, 0);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void read_unlock(rwlock_t *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(!lock->readers || !__cverify_locks_held, "locking", "a thread releases a read lock that it does not hold");
  lock->readers -= lock->readers > 0;
  __cverify_locks_held -= __cverify_locks_held > 0;
  __cverify_released(&lock->writer);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void write_lock(rwlock_t *lock) {
  check_owner(&lock->writer);
  __cverify_atomic_when(!lock->writer.locked && lock->readers == 0);
  take(&lock->writer);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void write_unlock(rwlock_t *lock) { spin_unlock(&lock->writer); }
