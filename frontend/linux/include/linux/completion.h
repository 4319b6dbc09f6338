#pragma once
#include <linux/semaphore.h>
#include <linux/wait.h>
#define DECLARE_COMPLETION(name) struct completion name = {0}
#define DECLARE_COMPLETION_ONSTACK DECLARE_COMPLETION
#define reinit_completion init_completion
#define wait_for_completion_killable wait_for_completion_interruptible
static inline void init_completion(struct completion *c) { __atomic_store_n(&c->done, 0, __ORDERED); }
static inline void complete(struct completion *c) { __cverify_count_up(&c->done); }
static inline void complete_all(struct completion *c) { __atomic_store_n(&c->done, UINT_MAX, __ORDERED); }
static inline bool completion_done(struct completion *c) { return __atomic_load_n(&c->done, __ORDERED); }
static inline bool try_wait_for_completion(struct completion *c) { return __cverify_try_count_down(&c->done); }
static inline void wait_for_completion(struct completion *c) { __cverify_count_down(&c->done); }

static inline int wait_for_completion_interruptible(struct completion *c) {
  return __cverify_count_down_interruptible(&c->done) ? 0 : -ERESTARTSYS;
}

static inline unsigned long wait_for_completion_timeout(struct completion *c, unsigned long timeout) {
  might_sleep();
  return try_wait_for_completion(c) ? __cverify_time_left(timeout) : 0;
}

static inline long wait_for_completion_interruptible_timeout(struct completion *c, unsigned long timeout) {
  return wait_for_completion_timeout(c, timeout) ?: __cverify_timeout_or_signal();
}
