#pragma once
#include <bits/thread_types.h>
#include <time.h>
#define thread_local _Thread_local
#define ONCE_FLAG_INIT {0}
#define TSS_DTOR_ITERATIONS 4
typedef unsigned long thrd_t;
typedef unsigned tss_t;
typedef struct { int __state; } once_flag;
typedef struct { __WORDS(40, 24); } mtx_t;
typedef struct { __WORDS(48, 48); } cnd_t;
typedef int (*thrd_start_t)(void *);
typedef void (*tss_dtor_t)(void *);
enum { thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout };
enum { mtx_plain, mtx_recursive, mtx_timed };

int thrd_create(thrd_t *, thrd_start_t, void *), thrd_join(thrd_t, int *), thrd_detach(thrd_t);
int thrd_equal(thrd_t, thrd_t), thrd_sleep(const struct timespec *, struct timespec *);
thrd_t thrd_current(void);
void thrd_exit(int) __attribute__((__noreturn__));
void thrd_yield(void), call_once(once_flag *, void (*)(void));
int mtx_init(mtx_t *, int), mtx_lock(mtx_t *), mtx_trylock(mtx_t *), mtx_unlock(mtx_t *);
int mtx_timedlock(mtx_t *, const struct timespec *);
int cnd_init(cnd_t *), cnd_signal(cnd_t *), cnd_broadcast(cnd_t *), cnd_wait(cnd_t *, mtx_t *);
int cnd_timedwait(cnd_t *, mtx_t *, const struct timespec *);
void mtx_destroy(mtx_t *), cnd_destroy(cnd_t *), tss_delete(tss_t);
int tss_create(tss_t *, tss_dtor_t), tss_set(tss_t, void *);
void *tss_get(tss_t);
