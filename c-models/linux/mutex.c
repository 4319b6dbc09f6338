/* kernel/locking/mutex.c and rwsem.c */
struct rw_semaphore;
typedef struct __cverify_state_mutex state;

static void initialise(state *mutex) {
  __VERIFIER_atomic_begin();
  mutex->locked = 0;
  mutex->owner = 0;
  __VERIFIER_atomic_end();
}

/* A step of its own, since the wait that follows a second lock never ends. */
static void check_before_waiting(state *mutex) {
  might_sleep();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->owner == __cverify_thread() + 1, "locking", "a thread takes a mutex that it already holds");
  __VERIFIER_atomic_end();
}

static _Bool take_if(_Bool available, state *mutex, void *lock) {
  if (!available) return 0;
  mutex->locked = 1;
  mutex->owner = __cverify_thread() + 1;
  __cverify_mutexes_held++;
  __cverify_acquired(lock, 1);
  return 1;
}

static void release(state *mutex, void *lock) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->owner != __cverify_thread() + 1, "locking", "a thread releases a mutex that it does not hold");
  mutex->locked = 0;
  mutex->owner = 0;
  __cverify_mutexes_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  /* It may wake a waiter after another task has the lock (Documentation/locking/mutex-design.rst). */
  __cverify_use(lock);
}

void __mutex_init(struct mutex *mutex) { initialise(&mutex->cverify); }
void mutex_init(struct mutex *mutex) { __mutex_init(mutex); }

void mutex_destroy(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(mutex->cverify.locked, "locking", "a mutex is destroyed while it is held");
  __VERIFIER_atomic_end();
}

void mutex_lock(struct mutex *mutex) {
  check_before_waiting(&mutex->cverify);
  __cverify_awaits(mutex->cverify.owner - 1, mutex);
  __cverify_atomic_when(!mutex->cverify.locked);
  take_if(1, &mutex->cverify, mutex);
  __VERIFIER_atomic_end();
}

/* A signal may end the wait, but is no way out of a deadlock. */
int mutex_lock_interruptible(struct mutex *mutex) {
  check_before_waiting(&mutex->cverify);
  __cverify_atomic_when_or_spuriously(!mutex->cverify.locked);
  _Bool taken = take_if(!mutex->cverify.locked, &mutex->cverify, mutex);
  __VERIFIER_atomic_end();
  return taken ? 0 : -EINTR;
}

void mutex_lock_nested(struct mutex *mutex) { mutex_lock(mutex); }
int mutex_lock_killable(struct mutex *mutex) { return mutex_lock_interruptible(mutex); }
int mutex_lock_interruptible_nested(struct mutex *mutex) { return mutex_lock_interruptible(mutex); }
int mutex_lock_killable_nested(struct mutex *mutex) { return mutex_lock_interruptible(mutex); }

int mutex_trylock(struct mutex *mutex) {
  __VERIFIER_atomic_begin();
  _Bool taken = take_if(!mutex->cverify.locked, &mutex->cverify, mutex);
  __VERIFIER_atomic_end();
  return taken;
}

void mutex_unlock(struct mutex *mutex) { release(&mutex->cverify, mutex); }
int mutex_is_locked(struct mutex *mutex) { return __atomic_load_n(&mutex->cverify.locked, 5); }

void __init_rwsem(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  lock->cverify.readers = lock->cverify.writers_waiting = 0;
  initialise(&lock->cverify.writer);
  __VERIFIER_atomic_end();
}

static _Bool share_if(_Bool available, struct rw_semaphore *lock) {
  if (!available) return 0;
  lock->cverify.readers++;
  __cverify_mutexes_held++;
  __cverify_acquired(lock, 0);
  return 1;
}

/* A reader queues behind a writer that waits. It may also get in first, by having come earlier. */
void down_read(struct rw_semaphore *lock) {
  check_before_waiting(&lock->cverify.writer);
  __cverify_atomic_when(!lock->cverify.writer.locked && !lock->cverify.writers_waiting);
  share_if(1, lock);
  __VERIFIER_atomic_end();
}

int down_read_trylock(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  _Bool taken = share_if(!lock->cverify.writer.locked && !lock->cverify.writers_waiting, lock);
  __VERIFIER_atomic_end();
  return taken;
}

void up_read(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(!lock->cverify.readers || !__cverify_mutexes_held, "locking", "a thread releases a read lock that it does not hold");
  lock->cverify.readers -= lock->cverify.readers > 0;
  __cverify_mutexes_held--;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
}

void down_write(struct rw_semaphore *lock) {
  check_before_waiting(&lock->cverify.writer);
  __atomic_fetch_add(&lock->cverify.writers_waiting, 1, 5);
  __cverify_atomic_when(!lock->cverify.writer.locked && lock->cverify.readers == 0);
  lock->cverify.writers_waiting--;
  take_if(1, &lock->cverify.writer, lock);
  __VERIFIER_atomic_end();
}

int down_write_trylock(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  _Bool taken = take_if(!lock->cverify.writer.locked && lock->cverify.readers == 0, &lock->cverify.writer, lock);
  __VERIFIER_atomic_end();
  return taken;
}

void up_write(struct rw_semaphore *lock) { release(&lock->cverify.writer, lock); }
void down_read_nested(struct rw_semaphore *lock) { down_read(lock); }
void down_write_nested(struct rw_semaphore *lock) { down_write(lock); }

int down_read_interruptible(struct rw_semaphore *lock) {
  if (cverify_maybe()) return -EINTR;
  down_read(lock);
  return 0;
}

int down_read_killable(struct rw_semaphore *lock) { return down_read_interruptible(lock); }

int down_write_killable(struct rw_semaphore *lock) {
  if (cverify_maybe()) return -EINTR;
  down_write(lock);
  return 0;
}

void downgrade_write(struct rw_semaphore *lock) {
  __VERIFIER_atomic_begin();
  up_write(lock);
  share_if(1, lock);
  __VERIFIER_atomic_end();
}
