#pragma once
#include <linux/types.h>
#define ATOMIC_INIT(value) {value}
#define ATOMIC64_INIT ATOMIC_INIT
#define ATOMIC_LONG_INIT ATOMIC_INIT
#define xchg(pointer, value) __atomic_exchange_n(pointer, value, __ORDERED)
#define xchg_relaxed(pointer, value) __atomic_exchange_n(pointer, value, __RELAXED)
#define xchg_acquire(pointer, value) __atomic_exchange_n(pointer, value, __ACQUIRE)
#define xchg_release(pointer, value) __atomic_exchange_n(pointer, value, __RELEASE)
/* One that fails orders nothing. */
#define __cmpxchg(pointer, old, new, order) \
  ({ __typeof__(((void)0, *(pointer))) __seen = (old); __atomic_compare_exchange_n(pointer, &__seen, new, 0, order, __RELAXED); __seen; })
#define cmpxchg(pointer, old, new) __cmpxchg(pointer, old, new, __ORDERED)
#define cmpxchg_relaxed(pointer, old, new) __cmpxchg(pointer, old, new, __RELAXED)
#define cmpxchg_acquire(pointer, old, new) __cmpxchg(pointer, old, new, __ACQUIRE)
#define cmpxchg_release(pointer, old, new) __cmpxchg(pointer, old, new, __RELEASE)
void __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);

#define __ATOMIC_OPERATIONS(atomic, type) \
  static inline type atomic##_read(const atomic##_t *v) { return READ_ONCE(v->counter); } \
  static inline void atomic##_set(atomic##_t *v, type n) { WRITE_ONCE(v->counter, n); } \
  static inline type atomic##_fetch_add(type n, atomic##_t *v) { return __atomic_fetch_add(&v->counter, n, __ORDERED); } \
  static inline type atomic##_fetch_sub(type n, atomic##_t *v) { return __atomic_fetch_sub(&v->counter, n, __ORDERED); } \
  static inline type atomic##_fetch_or(type n, atomic##_t *v) { return __atomic_fetch_or(&v->counter, n, __ORDERED); } \
  static inline type atomic##_fetch_and(type n, atomic##_t *v) { return __atomic_fetch_and(&v->counter, n, __ORDERED); } \
  static inline type atomic##_add_return(type n, atomic##_t *v) { return __atomic_add_fetch(&v->counter, n, __ORDERED); } \
  static inline type atomic##_sub_return(type n, atomic##_t *v) { return __atomic_sub_fetch(&v->counter, n, __ORDERED); } \
  static inline type atomic##_xchg(atomic##_t *v, type n) { return xchg(&v->counter, n); } \
  static inline type atomic##_cmpxchg(atomic##_t *v, type old, type n) { return cmpxchg(&v->counter, old, n); } \
  static inline void atomic##_add(type n, atomic##_t *v) { __atomic_fetch_add(&v->counter, n, __NO_RETURN); } \
  static inline void atomic##_sub(type n, atomic##_t *v) { __atomic_fetch_sub(&v->counter, n, __NO_RETURN); } \
  static inline void atomic##_inc(atomic##_t *v) { atomic##_add(1, v); } \
  static inline void atomic##_dec(atomic##_t *v) { atomic##_sub(1, v); } \
  static inline type atomic##_inc_return(atomic##_t *v) { return atomic##_add_return(1, v); } \
  static inline type atomic##_dec_return(atomic##_t *v) { return atomic##_sub_return(1, v); } \
  static inline bool atomic##_dec_and_test(atomic##_t *v) { return atomic##_sub_return(1, v) == 0; }
__ATOMIC_OPERATIONS(atomic, int)
__ATOMIC_OPERATIONS(atomic64, s64)
__ATOMIC_OPERATIONS(atomic_long, long)

#define atomic_read_acquire(v) smp_load_acquire(&(v)->counter)
#define atomic_set_release(v, n) smp_store_release(&(v)->counter, n)
#define atomic_fetch_inc(v) atomic_fetch_add(1, v)
#define atomic_fetch_dec(v) atomic_fetch_sub(1, v)
#define atomic_or(n, v) ((void)__atomic_fetch_or(&(v)->counter, n, __NO_RETURN))
#define atomic_and(n, v) ((void)__atomic_fetch_and(&(v)->counter, n, __NO_RETURN))
#define atomic_inc_and_test(v) (atomic_inc_return(v) == 0)
#define atomic_sub_and_test(n, v) (atomic_sub_return(n, v) == 0)
#define atomic_add_negative(n, v) (atomic_add_return(n, v) < 0)
#define atomic_inc_not_zero(v) atomic_add_unless(v, 1, 0)
#define atomic_try_cmpxchg(v, old, new) __atomic_compare_exchange_n(&(v)->counter, old, new, 0, __ORDERED, __RELAXED)

static inline bool atomic_add_unless(atomic_t *v, int n, int unless) {
  __VERIFIER_atomic_begin();
  bool adds = v->counter != unless;
  if (adds) v->counter += (unsigned)n;
  __VERIFIER_atomic_end();
  return adds;
}

static inline int atomic_dec_if_positive(atomic_t *v) {
  __VERIFIER_atomic_begin();
  int lower = v->counter - 1u;
  if (lower >= 0) v->counter = lower;
  __VERIFIER_atomic_end();
  return lower;
}
