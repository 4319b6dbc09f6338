#pragma once
#include <linux/mutex.h>
void __cverify_count_down(unsigned *), __cverify_count_up(unsigned *);
bool __cverify_count_down_interruptible(unsigned *), __cverify_try_count_down(unsigned *);

/* The count is 1 unless it is given, as in kernels before 6.4. */
#define __DEFINE_SEMAPHORE(name, count, ...) struct semaphore name = {count}
#define DEFINE_SEMAPHORE(...) __DEFINE_SEMAPHORE(__VA_ARGS__, 1, 1)
static inline void sema_init(struct semaphore *semaphore, int count) { semaphore->count = count; }
static inline void down(struct semaphore *semaphore) { __cverify_count_down(&semaphore->count); }
static inline void up(struct semaphore *semaphore) { __cverify_count_up(&semaphore->count); }
static inline int down_trylock(struct semaphore *semaphore) { return !__cverify_try_count_down(&semaphore->count); }
#define down_killable down_interruptible

static inline int down_interruptible(struct semaphore *semaphore) {
  return __cverify_count_down_interruptible(&semaphore->count) ? 0 : -EINTR;
}

static inline int down_timeout(struct semaphore *semaphore, long timeout) {
  might_sleep();
  return down_trylock(semaphore) ? -ETIME : 0;
}
