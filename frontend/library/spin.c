/* A spin lock is one int: zero, or its holder's number plus one. */
static void take(int *lock) {
  *lock = __cverify_thread() + 1;
  __cverify_locks_held++;
  __cverify_acquired(lock, 1);
}

int pthread_spin_init(int *lock, int shared) {
  __VERIFIER_atomic_begin();
  *lock = 0;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_spin_destroy(int *lock) { return 0; }

int pthread_spin_lock(int *lock) {
  __cverify_awaits(*lock - 1, lock);
  __cverify_atomic_when(!*lock);
  take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}

int pthread_spin_trylock(int *lock) {
  int error = 0;
  __VERIFIER_atomic_begin();
  if (*lock) error = EBUSY;
  else take(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

int pthread_spin_unlock(int *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if((unsigned)*lock != __cverify_thread() + 1, "locking",
                    "a thread unlocks a spin lock that it does not hold");
  *lock = 0;
  __cverify_locks_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}
