#pragma once
#include <linux/atomic.h>
#include <linux/kernel.h>

int in_interrupt(void), in_hardirq(void), in_atomic(void), irqs_disabled(void);
void preempt_disable(void), preempt_enable(void), local_bh_disable(void), local_bh_enable(void);
unsigned long __cverify_set_irqs_off(bool);
#define in_irq in_hardirq
#define local_irq_disable() ((void)__cverify_set_irqs_off(true))
#define local_irq_enable() ((void)__cverify_set_irqs_off(false))
#define local_irq_save(flags) ((void)((flags) = __cverify_set_irqs_off(true)))
#define local_irq_restore(flags) ((void)__cverify_set_irqs_off(flags))

#define __SPIN_LOCK_UNLOCKED(name) {0}
#define DEFINE_SPINLOCK(name) spinlock_t name = {0}
#define DEFINE_RWLOCK(name) rwlock_t name = {0}
void spin_lock_init(spinlock_t *), spin_lock(spinlock_t *), spin_unlock(spinlock_t *);
int spin_trylock(spinlock_t *), spin_is_locked(spinlock_t *);
void rwlock_init(rwlock_t *), read_lock(rwlock_t *), read_unlock(rwlock_t *);
void write_lock(rwlock_t *), write_unlock(rwlock_t *);

#define __LOCK_FORMS(kind, type) \
  static inline unsigned long __##kind##_lock_irqsave(type *lock) { \
    unsigned long flags = __cverify_set_irqs_off(true); \
    kind##_lock(lock); \
    return flags; \
  } \
  static inline void kind##_unlock_irqrestore(type *lock, unsigned long flags) { kind##_unlock(lock); local_irq_restore(flags); } \
  static inline void kind##_lock_irq(type *lock) { local_irq_disable(); kind##_lock(lock); } \
  static inline void kind##_unlock_irq(type *lock) { kind##_unlock(lock); local_irq_enable(); } \
  static inline void kind##_lock_bh(type *lock) { local_bh_disable(); kind##_lock(lock); } \
  static inline void kind##_unlock_bh(type *lock) { kind##_unlock(lock); local_bh_enable(); }
__LOCK_FORMS(spin, spinlock_t)
__LOCK_FORMS(read, rwlock_t)
__LOCK_FORMS(write, rwlock_t)
#define spin_lock_irqsave(lock, flags) ((void)((flags) = __spin_lock_irqsave(lock)))
#define read_lock_irqsave(lock, flags) ((void)((flags) = __read_lock_irqsave(lock)))
#define write_lock_irqsave(lock, flags) ((void)((flags) = __write_lock_irqsave(lock)))
#define spin_trylock_irqsave(lock, flags) (local_irq_save(flags), spin_trylock(lock) || (local_irq_restore(flags), 0))

#define DEFINE_RAW_SPINLOCK DEFINE_SPINLOCK
#define raw_spin_lock_init spin_lock_init
#define raw_spin_lock spin_lock
#define raw_spin_unlock spin_unlock
#define raw_spin_lock_irq spin_lock_irq
#define raw_spin_unlock_irq spin_unlock_irq
#define raw_spin_lock_irqsave spin_lock_irqsave
#define raw_spin_unlock_irqrestore spin_unlock_irqrestore
#define assert_spin_locked(lock) BUG_ON(!spin_is_locked(lock))
#define lockdep_assert_held(lock) ((void)(lock))
