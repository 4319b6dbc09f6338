/* For a normal mutex only `locked` decides what happens, so slicing removes the other fields and
   the threads stay symmetric. The kind lies where glibc's static initialisers put it. */
struct mutex { int locked; unsigned relocks, owner; int __cverify_set_up[2]; };
enum { KIND = sizeof(long) == 8 };
enum { NORMAL, RECURSIVE, ERROR_CHECKING };

int pthread_mutex_init(struct mutex *mutex, const int *attributes) {
  __VERIFIER_atomic_begin();
  mutex->locked = 0;
  mutex->relocks = 0;
  mutex->owner = 0;
  mutex->__cverify_set_up[KIND] = attributes ? *attributes : NORMAL;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_mutex_destroy(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  int error = mutex->locked ? EBUSY : 0;
  __cverify_fail_if(error, "locking", "a mutex is destroyed while it is held");
  __VERIFIER_atomic_end();
  return error;
}

static void take(struct mutex *mutex, unsigned self) {
  mutex->locked = 1;
  mutex->owner = self;
  __cverify_locks_held++;
  __cverify_acquired(mutex, 1);
}

static int relock(struct mutex *mutex, int error_if_checking) {
  if (mutex->__cverify_set_up[KIND] != RECURSIVE) return error_if_checking;
  mutex->relocks++;
  return 0;
}

int pthread_mutex_lock(struct mutex *mutex) {
  unsigned self = __cverify_thread() + 1;
  int error = 0;
  __cverify_awaits(mutex->owner - 1, mutex);
  __cverify_atomic_when(!mutex->locked || (mutex->__cverify_set_up[KIND] != NORMAL && mutex->owner == self));
  if (mutex->__cverify_set_up[KIND] != NORMAL && mutex->locked) error = relock(mutex, EDEADLK);
  else take(mutex, self);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

static int lock_or_fail(struct mutex *mutex, int error_if_busy, int error_if_checking) {
  unsigned self = __cverify_thread() + 1;
  int error = 0;
  __VERIFIER_atomic_begin();
  if (!mutex->locked) take(mutex, self);
  else if (mutex->__cverify_set_up[KIND] != NORMAL && mutex->owner == self) error = relock(mutex, error_if_checking);
  else error = error_if_busy;
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}

int pthread_mutex_trylock(struct mutex *mutex) { return lock_or_fail(mutex, EBUSY, EBUSY); }

/* Waiting and then succeeding is the same as starting later. */
int pthread_mutex_timedlock(struct mutex *mutex, const void *deadline) {
  return lock_or_fail(mutex, ETIMEDOUT, EDEADLK);
}

/* To be called in an atomic section. */
int __cverify_release_mutex(struct mutex *mutex) {
  unsigned self = __cverify_thread() + 1;
  if (mutex->__cverify_set_up[KIND] != NORMAL) {
    /* POSIX defines this case, so it is no fault. */
    if (mutex->owner != self) return EPERM;
    if (mutex->relocks > 0) {
      mutex->relocks--;
      return 0;
    }
  }
  __cverify_fail_if(mutex->owner != self, "locking", "a thread unlocks a mutex that it does not hold");
  mutex->locked = 0;
  mutex->owner = 0;
  __cverify_locks_held--;
  __cverify_released(mutex);
  return 0;
}

int pthread_mutex_unlock(struct mutex *mutex) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  int error = __cverify_release_mutex(mutex);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return error;
}
