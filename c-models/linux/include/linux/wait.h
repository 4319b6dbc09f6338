#pragma once
#include <linux/jiffies.h>
#include <linux/mutex.h>
#define TASK_RUNNING 0
#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
#define TASK_NORMAL 3
#define TASK_KILLABLE 0x102
#define DECLARE_WAIT_QUEUE_HEAD(name) wait_queue_head_t name = {.head = {&(name).head, &(name).head}}
#define DECLARE_WAIT_QUEUE_HEAD_ONSTACK DECLARE_WAIT_QUEUE_HEAD
void __init_waitqueue_head(wait_queue_head_t *), schedule(void);
int __wake_up(wait_queue_head_t *, unsigned mode), waitqueue_active(wait_queue_head_t *);
long schedule_timeout(long);
#define init_waitqueue_head __init_waitqueue_head
#define wq_has_sleeper waitqueue_active
#define wake_up(queue) __wake_up(queue, TASK_NORMAL)
#define wake_up_interruptible(queue) __wake_up(queue, TASK_INTERRUPTIBLE)
#define wake_up_all wake_up
#define wake_up_interruptible_all wake_up_interruptible
#define wake_up_interruptible_sync wake_up_interruptible
#define wake_up_interruptible_poll(queue, events) wake_up_interruptible(queue)

typedef struct wait_queue_entry { int unused; } wait_queue_entry_t;
#define DEFINE_WAIT(name) wait_queue_entry_t name
#define DECLARE_WAITQUEUE(name, task) DEFINE_WAIT(name)
long prepare_to_wait_event(wait_queue_head_t *, wait_queue_entry_t *, int state);
void prepare_to_wait(wait_queue_head_t *, wait_queue_entry_t *, int state), finish_wait(wait_queue_head_t *, wait_queue_entry_t *);
void add_wait_queue(wait_queue_head_t *, wait_queue_entry_t *), remove_wait_queue(wait_queue_head_t *, wait_queue_entry_t *);

/* Gives 0, or the error of a signal. */
#define __wait_event(queue, condition, state, sleep) ({ \
    int __signal = 0; \
    while (__signal = prepare_to_wait_event(&(queue), 0, state), !(condition) || (__signal = 0)) { \
      if (__signal) break; \
      sleep; \
    } \
    finish_wait(&(queue), 0); \
    __signal; \
  })
#define __wait_event_if(queue, condition, state) (might_sleep(), (condition) ? 0 : __wait_event(queue, condition, state, schedule()))
#define wait_event(queue, condition) ((void)__wait_event_if(queue, condition, TASK_UNINTERRUPTIBLE))
#define wait_event_interruptible(queue, condition) __wait_event_if(queue, condition, TASK_INTERRUPTIBLE)
#define wait_event_killable(queue, condition) __wait_event_if(queue, condition, TASK_KILLABLE)
#define wait_event_lock_irq(queue, condition, lock) \
  ((void)__wait_event(queue, condition, TASK_UNINTERRUPTIBLE, spin_unlock_irq(&(lock)); schedule(); spin_lock_irq(&(lock))))

/* Waiting and then succeeding is the same as starting later, so a timed wait is one test. */
long __cverify_time_left(unsigned long timeout);
#define wait_event_timeout(queue, condition, timeout) \
  (might_sleep(), (condition) ? __cverify_time_left(timeout) : (add_wait_queue(&(queue), 0), 0))
#define wait_event_interruptible_timeout(queue, condition, timeout) \
  (wait_event_timeout(queue, condition, timeout) ?: __VERIFIER_nondet_bool() ? -ERESTARTSYS : 0)
