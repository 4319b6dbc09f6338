#pragma once
#include <linux/jiffies.h>
#include <linux/mutex.h>
#define DECLARE_WAIT_QUEUE_HEAD(name) wait_queue_head_t name = {{0}}
#define DECLARE_WAIT_QUEUE_HEAD_ONSTACK DECLARE_WAIT_QUEUE_HEAD
void init_waitqueue_head(wait_queue_head_t *), wake_up(wait_queue_head_t *), wake_up_interruptible(wait_queue_head_t *);
int waitqueue_active(wait_queue_head_t *);
#define wq_has_sleeper waitqueue_active
#define wake_up_all wake_up
#define wake_up_interruptible_all wake_up_interruptible
#define wake_up_interruptible_sync wake_up_interruptible
#define wake_up_interruptible_poll(queue, events) wake_up_interruptible(queue)

enum { __CVERIFY_WOKEN, __CVERIFY_SIGNALLED, __CVERIFY_LEFT_ALONE };
void __cverify_join_waiters(struct __cverify_waiters *), __cverify_sleep(struct __cverify_waiters *);
bool __cverify_leave_waiters(struct __cverify_waiters *);
int __cverify_sleep_interruptible(struct __cverify_waiters *);

#define __wait_event(waiters, condition, before_sleep, after_sleep) do { \
    while (__cverify_join_waiters(waiters), !(condition)) { \
      before_sleep; \
      __cverify_sleep(waiters); \
      after_sleep; \
    } \
    __cverify_leave_waiters(waiters); \
  } while (0)

#define wait_event(queue, condition) do { \
    might_sleep(); \
    if (!(condition)) __wait_event(&(queue).plain, condition, , ); \
  } while (0)

#define wait_event_lock_irq(queue, condition, lock) \
  __wait_event(&(queue).plain, condition, spin_unlock_irq(&(lock)); might_sleep(), spin_lock_irq(&(lock)))

#define __wait_event_interruptible(waiters, condition) ({ \
    int __sleep = __CVERIFY_WOKEN; \
    might_sleep(); \
    while (__sleep == __CVERIFY_WOKEN && !(condition)) { \
      __cverify_join_waiters(waiters); \
      if (condition) { \
        __cverify_leave_waiters(waiters); \
        break; \
      } \
      __sleep = __cverify_sleep_interruptible(waiters); \
      if (__sleep != __CVERIFY_LEFT_ALONE) continue; \
      if (condition) __cverify_sleep(waiters); \
      else __cverify_leave_waiters(waiters); \
    } \
    __sleep == __CVERIFY_WOKEN ? 0 : -ERESTARTSYS; \
  })
#define wait_event_interruptible(queue, condition) __wait_event_interruptible(&(queue).interruptible, condition)
#define wait_event_killable(queue, condition) __wait_event_interruptible(&(queue).plain, condition)

/* Waiting and then succeeding is the same as starting later, so a timed wait is one test. */
void __cverify_assumption(const char *);
static inline long __cverify_time_left(long timeout) {
  __cverify_assumption("a timed wait that succeeds has all its time left, or one jiffy");
  return timeout > 1 && __VERIFIER_nondet_bool() ? timeout : 1;
}
static inline long __cverify_timeout_or_signal(void) { return __VERIFIER_nondet_bool() ? -ERESTARTSYS : 0; }
#define wait_event_timeout(queue, condition, timeout) (might_sleep(), (condition) ? __cverify_time_left(timeout) : 0)
#define wait_event_interruptible_timeout(queue, condition, timeout) \
  (wait_event_timeout(queue, condition, timeout) ?: __cverify_timeout_or_signal())

/* In a wait loop that is written out, schedule() returns at once. */
typedef struct wait_queue_entry { int unused; } wait_queue_entry_t;
#define DEFINE_WAIT(name) wait_queue_entry_t name
#define DECLARE_WAITQUEUE(name, task) DEFINE_WAIT(name)
static inline void prepare_to_wait(wait_queue_head_t *queue, wait_queue_entry_t *entry, int state) {}
static inline void finish_wait(wait_queue_head_t *queue, wait_queue_entry_t *entry) {}
#define add_wait_queue(queue, entry) prepare_to_wait(queue, entry, 0)
#define remove_wait_queue finish_wait
