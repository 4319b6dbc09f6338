/* A spin lock is one int, with no room for an owner. Instead each thread keeps the set of spin locks
   that it holds, which only the locking check reads. */
enum { TRACKED = 4 };
static __thread int *held[TRACKED];
static __thread unsigned untracked;

/* Replaces the first `old` in the set, without a loop. Returns whether there was one. */
static _Bool replace(int *old, int *new) {
  _Bool first = held[0] == old, second = !first && held[1] == old;
  _Bool third = !first && !second && held[2] == old, fourth = !first && !second && !third && held[3] == old;
  held[0] = first ? new : held[0];
  held[1] = second ? new : held[1];
  held[2] = third ? new : held[2];
  held[3] = fourth ? new : held[3];
  return first || second || third || fourth;
}

static void take(int *lock) {
  *lock = 1;
  untracked += !replace(0, lock);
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
  _Bool tracked = replace(lock, 0);
  __cverify_fail_if(!*lock || (!tracked && untracked == 0), "locking",
                    "a thread unlocks a spin lock that it does not hold");
  untracked -= !tracked;
  *lock = 0;
  __cverify_locks_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return 0;
}
