extern __thread unsigned __cverify_mutexes_held;
enum { EINTR = 4 };

void mutex_init(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  mutex->locked = 0;
  mutex->owner = 0;
  __VERIFIER_atomic_end();
}

void mutex_destroy(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->locked, "locking", "a mutex is destroyed while it is held");
  __VERIFIER_atomic_end();
}

/* A step of its own, since the wait that follows a second lock never ends. */
static void check_before_waiting(struct mutex *mutex) {
  might_sleep();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->owner == __cverify_thread() + 1, "locking", "a thread takes a mutex that it already holds");
  __VERIFIER_atomic_end();
}

static void take(struct mutex *mutex) {
  mutex->locked = 1;
  mutex->owner = __cverify_thread() + 1;
  __cverify_mutexes_held++;
  __cverify_acquired(mutex, 1);
}

static _Bool take_if(_Bool available, struct mutex *mutex) {
  if (available) take(mutex);
  return available;
}

void mutex_lock(struct mutex *mutex) {
  check_before_waiting(mutex);
  __cverify_atomic_when(!mutex->locked);
  take(mutex);
  __VERIFIER_atomic_end();
}

/* A signal may end the wait, but is no way out of a deadlock. */
int mutex_lock_interruptible(struct mutex *mutex) {
  check_before_waiting(mutex);
  __cverify_atomic_when_or_spuriously(!mutex->locked);
  _Bool taken = take_if(!mutex->locked, mutex);
  __VERIFIER_atomic_end();
  return taken ? 0 : -EINTR;
}

int mutex_trylock(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  _Bool taken = take_if(!mutex->locked, mutex);
  __VERIFIER_atomic_end();
  return taken;
}

void mutex_unlock(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->owner != __cverify_thread() + 1, "locking", "a thread releases a mutex that it does not hold");
  mutex->locked = 0;
  mutex->owner = 0;
  __cverify_mutexes_held--;
  __cverify_released(mutex);
  __VERIFIER_atomic_end();
}

int mutex_is_locked(struct mutex *mutex) { return __atomic_load_n(&mutex->locked, 5); }

void init_rwsem(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  lock->readers = 0;
  mutex_init(&lock->writer);
  __VERIFIER_atomic_end();
}

void down_read(struct rw_semaphore *lock) {
  check_before_waiting(&lock->writer);
  __cverify_atomic_when(!lock->writer.locked);
  lock->readers++;
  __cverify_mutexes_held++;
  __cverify_acquired(&lock->writer, 0);
  __VERIFIER_atomic_end();
}

void up_read(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(!lock->readers || !__cverify_mutexes_held, "locking", "a thread releases a read lock that it does not hold");
  lock->readers -= lock->readers > 0;
  __cverify_mutexes_held--;
  __cverify_released(&lock->writer);
  __VERIFIER_atomic_end();
}

void down_write(struct rw_semaphore *lock) {
  check_before_waiting(&lock->writer);
  __cverify_atomic_when(!lock->writer.locked && lock->readers == 0);
  take(&lock->writer);
  __VERIFIER_atomic_end();
}

int down_write_trylock(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  _Bool taken = take_if(!lock->writer.locked && lock->readers == 0, &lock->writer);
  __VERIFIER_atomic_end();
  return taken;
}

void up_write(struct rw_semaphore *lock) { mutex_unlock(&lock->writer); }
