#pragma once
#include <linux/atomic.h>
#include <linux/kernel.h>

int preempt_count(void);
void __preempt_count_add(int), __preempt_count_sub(int), local_bh_disable(void), local_bh_enable(void);
void arch_local_irq_disable(void), arch_local_irq_enable(void), arch_local_irq_restore(unsigned long);
unsigned long arch_local_irq_save(void), arch_local_save_flags(void);
#define in_atomic() (preempt_count() != 0)
#define in_interrupt() (preempt_count() & ~0xff)
#define in_hardirq() (preempt_count() & ~0xffff)
#define in_irq in_hardirq
#define irqs_disabled() (!arch_local_save_flags())
#define preempt_disable() __preempt_count_add(1)
#define preempt_enable() __preempt_count_sub(1)
#define local_irq_disable arch_local_irq_disable
#define local_irq_enable arch_local_irq_enable
#define local_irq_save(flags) ((void)((flags) = arch_local_irq_save()))
#define local_irq_restore arch_local_irq_restore

#define __SPIN_LOCK_UNLOCKED(name) {}
#define DEFINE_SPINLOCK(name) spinlock_t name = {}
#define DEFINE_RWLOCK(name) rwlock_t name = {}
void __raw_spin_lock_init(raw_spinlock_t *), __rwlock_init(rwlock_t *);
int _raw_spin_trylock(raw_spinlock_t *), queued_spin_is_locked(raw_spinlock_t *);
static inline void spin_lock_init(void *lock) { __raw_spin_lock_init(lock); }
static inline int spin_trylock(void *lock) { return _raw_spin_trylock(lock); }
static inline int spin_is_locked(void *lock) { return queued_spin_is_locked(lock); }
#define rwlock_init __rwlock_init

/* A spinlock_t starts with its raw lock, so one set of functions takes both. */
#define __LOCK_FORM(name) \
  void _raw_##name(void *); \
  static inline void name(void *lock) { _raw_##name(lock); }
#define __LOCK_FORMS(kind) \
  __LOCK_FORM(kind##_lock) __LOCK_FORM(kind##_lock_irq) __LOCK_FORM(kind##_lock_bh) \
  __LOCK_FORM(kind##_unlock) __LOCK_FORM(kind##_unlock_irq) __LOCK_FORM(kind##_unlock_bh) \
  unsigned long _raw_##kind##_lock_irqsave(void *); \
  void _raw_##kind##_unlock_irqrestore(void *, unsigned long); \
  static inline void kind##_unlock_irqrestore(void *lock, unsigned long flags) { _raw_##kind##_unlock_irqrestore(lock, flags); }
__LOCK_FORMS(spin)
__LOCK_FORMS(read)
__LOCK_FORMS(write)
#define spin_lock_irqsave(lock, flags) ((void)((flags) = _raw_spin_lock_irqsave(lock)))
#define read_lock_irqsave(lock, flags) ((void)((flags) = _raw_read_lock_irqsave(lock)))
#define write_lock_irqsave(lock, flags) ((void)((flags) = _raw_write_lock_irqsave(lock)))
#define spin_trylock_irqsave(lock, flags) (local_irq_save(flags), spin_trylock(lock) || (local_irq_restore(flags), 0))

#define DEFINE_RAW_SPINLOCK(name) raw_spinlock_t name = {}
#define raw_spin_lock_init spin_lock_init
#define raw_spin_lock spin_lock
#define raw_spin_unlock spin_unlock
#define raw_spin_lock_irq spin_lock_irq
#define raw_spin_unlock_irq spin_unlock_irq
#define raw_spin_lock_irqsave spin_lock_irqsave
#define raw_spin_unlock_irqrestore spin_unlock_irqrestore
#define assert_spin_locked(lock) BUG_ON(!spin_is_locked(lock))
#define lockdep_assert_held(lock) ((void)(lock))
