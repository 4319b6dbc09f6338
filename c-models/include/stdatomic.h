#pragma once
#include <bits/types.h>
typedef enum {
  memory_order_relaxed, memory_order_consume, memory_order_acquire,
  memory_order_release, memory_order_acq_rel, memory_order_seq_cst
} memory_order;

typedef _Atomic _Bool atomic_bool;
typedef _Atomic char atomic_char;
typedef _Atomic signed char atomic_schar, atomic_int_least8_t, atomic_int_fast8_t;
typedef _Atomic unsigned char atomic_uchar, atomic_uint_least8_t, atomic_uint_fast8_t;
typedef _Atomic short atomic_short, atomic_int_least16_t;
typedef _Atomic unsigned short atomic_ushort, atomic_uint_least16_t, atomic_char16_t;
typedef _Atomic int atomic_int, atomic_int_least32_t, atomic_wchar_t;
typedef _Atomic unsigned atomic_uint, atomic_uint_least32_t, atomic_char32_t;
typedef _Atomic long atomic_long;
typedef _Atomic unsigned long atomic_ulong;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
typedef _Atomic __int64_t atomic_int_least64_t, atomic_int_fast64_t, atomic_intmax_t;
typedef _Atomic __uint64_t atomic_uint_least64_t, atomic_uint_fast64_t, atomic_uintmax_t;
typedef _Atomic ptrdiff_t atomic_ptrdiff_t, atomic_intptr_t, atomic_int_fast16_t, atomic_int_fast32_t;
typedef _Atomic size_t atomic_size_t, atomic_uintptr_t, atomic_uint_fast16_t, atomic_uint_fast32_t;
typedef struct { _Atomic _Bool __set; } atomic_flag;

#define ATOMIC_BOOL_LOCK_FREE 2
#define ATOMIC_CHAR_LOCK_FREE 2
#define ATOMIC_SHORT_LOCK_FREE 2
#define ATOMIC_INT_LOCK_FREE 2
#define ATOMIC_LONG_LOCK_FREE 2
#define ATOMIC_LLONG_LOCK_FREE 2
#define ATOMIC_POINTER_LOCK_FREE 2
#define ATOMIC_FLAG_INIT {0}
#define ATOMIC_VAR_INIT(value) (value)
#define kill_dependency(value) (value)
#define atomic_is_lock_free(object) (sizeof *(object) <= 8)
#define atomic_thread_fence(order) __atomic_thread_fence(order)
#define atomic_signal_fence(order) __atomic_signal_fence(order)

#define atomic_load_explicit(object, order) __atomic_load_n(object, order)
#define atomic_store_explicit(object, value, order) __atomic_store_n(object, value, order)
#define atomic_exchange_explicit(object, value, order) __atomic_exchange_n(object, value, order)
#define atomic_compare_exchange_strong_explicit(object, expected, desired, success, failure) \
  __atomic_compare_exchange_n(object, expected, desired, 0, success, failure)
#define atomic_compare_exchange_weak_explicit(object, expected, desired, success, failure) \
  __atomic_compare_exchange_n(object, expected, desired, 1, success, failure)
#define atomic_fetch_add_explicit(object, value, order) __atomic_fetch_add(object, value, order)
#define atomic_fetch_sub_explicit(object, value, order) __atomic_fetch_sub(object, value, order)
#define atomic_fetch_or_explicit(object, value, order) __atomic_fetch_or(object, value, order)
#define atomic_fetch_xor_explicit(object, value, order) __atomic_fetch_xor(object, value, order)
#define atomic_fetch_and_explicit(object, value, order) __atomic_fetch_and(object, value, order)
#define atomic_flag_test_and_set_explicit(flag, order) __atomic_exchange_n(&(flag)->__set, 1, order)
#define atomic_flag_clear_explicit(flag, order) __atomic_store_n(&(flag)->__set, 0, order)

#define __SEQ_CST 5
#define atomic_init(object, value) atomic_store(object, value)
#define atomic_load(object) atomic_load_explicit(object, __SEQ_CST)
#define atomic_store(object, value) atomic_store_explicit(object, value, __SEQ_CST)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, __SEQ_CST)
#define atomic_compare_exchange_strong(object, expected, desired) \
  atomic_compare_exchange_strong_explicit(object, expected, desired, __SEQ_CST, __SEQ_CST)
#define atomic_compare_exchange_weak(object, expected, desired) \
  atomic_compare_exchange_weak_explicit(object, expected, desired, __SEQ_CST, __SEQ_CST)
#define atomic_fetch_add(object, value) atomic_fetch_add_explicit(object, value, __SEQ_CST)
#define atomic_fetch_sub(object, value) atomic_fetch_sub_explicit(object, value, __SEQ_CST)
#define atomic_fetch_or(object, value) atomic_fetch_or_explicit(object, value, __SEQ_CST)
#define atomic_fetch_xor(object, value) atomic_fetch_xor_explicit(object, value, __SEQ_CST)
#define atomic_fetch_and(object, value) atomic_fetch_and_explicit(object, value, __SEQ_CST)
#define atomic_flag_test_and_set(flag) atomic_flag_test_and_set_explicit(flag, __SEQ_CST)
#define atomic_flag_clear(flag) atomic_flag_clear_explicit(flag, __SEQ_CST)

#define ATOMIC_CHAR16_T_LOCK_FREE 2
#define ATOMIC_CHAR32_T_LOCK_FREE 2
#define ATOMIC_WCHAR_T_LOCK_FREE 2
