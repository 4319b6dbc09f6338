#pragma once
#define __user
#define __iomem
#define __force
#define __rcu
#define __init
#define __exit
#define __initdata
#define __initconst
#define __read_mostly
#define __ro_after_init
#define __must_check
#define __maybe_unused __attribute__((__unused__))
#define __always_unused __attribute__((__unused__))
#define __always_inline inline
#define noinline
#define __cold
#define __printf(format, first)
#define __acquires(lock)
#define __releases(lock)
#define __must_hold(lock)
#define __counted_by(member)
#define __packed __attribute__((__packed__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define ____cacheline_aligned __aligned(64)
#define fallthrough ((void)0)
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))
#define __stringify_text(...) #__VA_ARGS__
#define __stringify(...) __stringify_text(__VA_ARGS__)

/* Orders as the __atomic builtins number them, and then those that only the kernel has. */
#define __RELAXED 0
#define __ACQUIRE 2
#define __RELEASE 3
#define __ORDERED 5
#define __NO_RETURN 6
#define __READS 7
#define __WRITES 8
#define __BEFORE_ATOMIC 9
#define __AFTER_ATOMIC 10
#define __AFTER_SPINLOCK 11
static inline void __kcsan_disable_current(void) {}
static inline void __kcsan_enable_current(void) {}
#define data_race(value) ({ __kcsan_disable_current(); __auto_type __racy = (value); __kcsan_enable_current(); __racy; })
#define READ_ONCE(place) __atomic_load_n(&(place), __RELAXED)
#define WRITE_ONCE(place, value) __atomic_store_n(&(place), value, __RELAXED)
#define smp_load_acquire(pointer) __atomic_load_n(pointer, __ACQUIRE)
#define smp_store_release(pointer, value) __atomic_store_n(pointer, value, __RELEASE)
#define smp_store_mb(place, value) (WRITE_ONCE(place, value), smp_mb())
#define barrier() ((void)0)
#define cpu_relax() barrier()
#define smp_mb() __atomic_thread_fence(__ORDERED)
#define smp_rmb() __atomic_thread_fence(__READS)
#define smp_wmb() __atomic_thread_fence(__WRITES)
#define smp_mb__before_atomic() __atomic_thread_fence(__BEFORE_ATOMIC)
#define smp_mb__after_atomic() __atomic_thread_fence(__AFTER_ATOMIC)
#define smp_mb__after_spinlock() __atomic_thread_fence(__AFTER_SPINLOCK)
#define mb smp_mb
#define rmb smp_rmb
#define wmb smp_wmb
#define dma_rmb smp_rmb
#define dma_wmb smp_wmb

_Bool __VERIFIER_nondet_bool(void);
unsigned char __VERIFIER_nondet_uchar(void);
unsigned short __VERIFIER_nondet_ushort(void);
unsigned __VERIFIER_nondet_uint(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
