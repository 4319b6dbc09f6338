/* kernel/locking/spinlock.c and qrwlock.c, include/linux/spinlock_api_smp.h */
struct rwlock_t;
typedef struct __cverify_state_raw_spinlock state;
void arch_local_irq_enable(void), arch_local_irq_disable(void);

static void initialise(state *lock) {
  __VERIFIER_atomic_begin();
  lock->locked = 0;
  lock->owner = 0;
  __VERIFIER_atomic_end();
}

/* A step of its own, since the wait that follows such a fault never ends. */
static void check_owner(state *lock) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(lock->owner == __cverify_thread() + 1, "locking", "a thread takes a spin lock that it already holds");
  __cverify_on_spin(lock->owner);
  __VERIFIER_atomic_end();
}

static void take(state *lock, void *whole) {
  lock->locked = 1;
  lock->owner = __cverify_thread() + 1;
  __cverify_locks_held++;
  __cverify_acquired(whole, 1);
}

static void release(state *lock, void *whole) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(lock->owner != __cverify_thread() + 1, "locking", "a thread releases a spin lock that it does not hold");
  lock->locked = 0;
  lock->owner = 0;
  __cverify_locks_held -= __cverify_locks_held > 0;
  __cverify_released(whole);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void __raw_spin_lock_init(struct raw_spinlock *lock) { initialise(&lock->cverify); }
void _raw_spin_unlock(struct raw_spinlock *lock) { release(&lock->cverify, lock); }

/* It is given the lock word, which comes first in the lock. */
int queued_spin_is_locked(struct raw_spinlock *lock) { return __atomic_load_n(&lock->cverify.locked, 5); }

void _raw_spin_lock(struct raw_spinlock *lock) {
  check_owner(&lock->cverify);
  __cverify_awaits(lock->cverify.owner - 1, lock);
  __cverify_atomic_when(!lock->cverify.locked);
  take(&lock->cverify, lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

int _raw_spin_trylock(struct raw_spinlock *lock) {
  __VERIFIER_atomic_begin();
  _Bool available = !lock->cverify.locked;
  if (available) take(&lock->cverify, lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
  return available;
}

int _raw_spin_trylock_bh(struct raw_spinlock *lock) {
  local_bh_disable();
  if (_raw_spin_trylock(lock)) return 1;
  local_bh_enable();
  return 0;
}

void __rwlock_init(struct rwlock_t *lock) {
  __VERIFIER_atomic_begin();
  lock->cverify.readers = lock->cverify.writers_waiting = 0;
  initialise(&lock->cverify.writer);
  __VERIFIER_atomic_end();
}

/* A reader queues behind a writer that waits, unless it is in an interrupt or has softirqs off. */
void _raw_read_lock(struct rwlock_t *lock) {
  check_owner(&lock->cverify.writer);
  __cverify_atomic_when(!lock->cverify.writer.locked && (!lock->cverify.writers_waiting || __cverify_softirqs_off));
  lock->cverify.readers++;
  __cverify_locks_held++;
  __cverify_acquired(lock, 0);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void _raw_read_unlock(struct rwlock_t *lock) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_fail_if(!lock->cverify.readers || !__cverify_locks_held, "locking", "a thread releases a read lock that it does not hold");
  lock->cverify.readers -= lock->cverify.readers > 0;
  __cverify_locks_held -= __cverify_locks_held > 0;
  __cverify_released(lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void _raw_write_lock(struct rwlock_t *lock) {
  check_owner(&lock->cverify.writer);
  __atomic_fetch_add(&lock->cverify.writers_waiting, 1, 5);
  __cverify_atomic_when(!lock->cverify.writer.locked && lock->cverify.readers == 0);
  lock->cverify.writers_waiting--;
  take(&lock->cverify.writer, lock);
  __VERIFIER_atomic_end();
  __cverify_on_locks_changed();
}

void _raw_write_unlock(struct rwlock_t *lock) { release(&lock->cverify.writer, lock); }

/* The forms that also turn interrupts or softirqs off. */
void _raw_spin_lock_bh(struct raw_spinlock *lock) { local_bh_disable(), _raw_spin_lock(lock); }
void _raw_spin_unlock_bh(struct raw_spinlock *lock) { _raw_spin_unlock(lock), local_bh_enable(); }
void _raw_spin_lock_irq(struct raw_spinlock *lock) { arch_local_irq_disable(), _raw_spin_lock(lock); }
void _raw_spin_unlock_irq(struct raw_spinlock *lock) { _raw_spin_unlock(lock), arch_local_irq_enable(); }
void _raw_spin_unlock_irqrestore(struct raw_spinlock *lock, unsigned long flags) { _raw_spin_unlock(lock), arch_local_irq_restore(flags); }

unsigned long _raw_spin_lock_irqsave(struct raw_spinlock *lock) {
  unsigned long flags = arch_local_irq_save();
  _raw_spin_lock(lock);
  return flags;
}

void _raw_read_lock_bh(struct rwlock_t *lock) { local_bh_disable(), _raw_read_lock(lock); }
void _raw_read_unlock_bh(struct rwlock_t *lock) { _raw_read_unlock(lock), local_bh_enable(); }
void _raw_read_lock_irq(struct rwlock_t *lock) { arch_local_irq_disable(), _raw_read_lock(lock); }
void _raw_read_unlock_irq(struct rwlock_t *lock) { _raw_read_unlock(lock), arch_local_irq_enable(); }
void _raw_read_unlock_irqrestore(struct rwlock_t *lock, unsigned long flags) { _raw_read_unlock(lock), arch_local_irq_restore(flags); }

unsigned long _raw_read_lock_irqsave(struct rwlock_t *lock) {
  unsigned long flags = arch_local_irq_save();
  _raw_read_lock(lock);
  return flags;
}

void _raw_write_lock_bh(struct rwlock_t *lock) { local_bh_disable(), _raw_write_lock(lock); }
void _raw_write_unlock_bh(struct rwlock_t *lock) { _raw_write_unlock(lock), local_bh_enable(); }
void _raw_write_lock_irq(struct rwlock_t *lock) { arch_local_irq_disable(), _raw_write_lock(lock); }
void _raw_write_unlock_irq(struct rwlock_t *lock) { _raw_write_unlock(lock), arch_local_irq_enable(); }
void _raw_write_unlock_irqrestore(struct rwlock_t *lock, unsigned long flags) { _raw_write_unlock(lock), arch_local_irq_restore(flags); }

unsigned long _raw_write_lock_irqsave(struct rwlock_t *lock) {
  unsigned long flags = arch_local_irq_save();
  _raw_write_lock(lock);
  return flags;
}

/* What some configurations call in their place. */
void _raw_spin_lock_nested(struct raw_spinlock *lock) { _raw_spin_lock(lock); }
unsigned long _raw_spin_lock_irqsave_nested(struct raw_spinlock *lock) { return _raw_spin_lock_irqsave(lock); }
void __raw_spin_unlock(struct raw_spinlock *lock) { _raw_spin_unlock(lock); }
void __raw_spin_unlock_irq(struct raw_spinlock *lock) { _raw_spin_unlock_irq(lock); }
void __raw_read_unlock(struct rwlock_t *lock) { _raw_read_unlock(lock); }
void __raw_read_unlock_irq(struct rwlock_t *lock) { _raw_read_unlock_irq(lock); }
void __raw_write_unlock(struct rwlock_t *lock) { _raw_write_unlock(lock); }
void __raw_write_unlock_irq(struct rwlock_t *lock) { _raw_write_unlock_irq(lock); }
