#pragma once
/* The library's models lay their own fields over the first words of these objects. */
#include <bits/types.h>
#ifdef __LP64__
#define __WORDS(lp64, ilp32) int __words[lp64 / 4] __attribute__((aligned(8)))
#define __MUTEX_OF_KIND(kind) {{0, 0, 0, 0, kind}}
#else
#define __WORDS(lp64, ilp32) int __words[ilp32 / 4]
#define __MUTEX_OF_KIND(kind) {{0, 0, 0, kind}}
#endif
typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef int pthread_once_t;
typedef volatile int pthread_spinlock_t;
typedef struct { __WORDS(56, 36); } pthread_attr_t;
typedef struct { __WORDS(40, 24); } pthread_mutex_t;
typedef struct { __WORDS(48, 48); } pthread_cond_t;
typedef struct { __WORDS(56, 32); } pthread_rwlock_t;
typedef struct { __WORDS(32, 20); } pthread_barrier_t;
typedef struct { __WORDS(8, 8); } pthread_rwlockattr_t;
typedef struct { int __kind; } pthread_mutexattr_t;
typedef struct { int __unused; } pthread_condattr_t;
typedef struct { int __unused; } pthread_barrierattr_t;
