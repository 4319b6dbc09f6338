#pragma once
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/refcount.h>
#define TASK_RUNNING 0
#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
struct task_struct *get_current(void);
#define current get_current()
#define set_current_state(state) ((void)(state))
#define __set_current_state set_current_state
#define signal_pending(task) __VERIFIER_nondet_bool()
#define fatal_signal_pending signal_pending
#define CAP_SYS_RAWIO 17
#define CAP_SYS_ADMIN 21
#define capable(capability) __VERIFIER_nondet_bool()
int wake_up_process(struct task_struct *);
void __cverify_assumption(const char *);

static inline void schedule(void) {
  __cverify_assumption("schedule() returns without being woken, so a wake-up that it misses is not found");
  might_sleep();
}

static inline long schedule_timeout(long timeout) {
  __cverify_assumption("schedule_timeout has all its time left, or none");
  might_sleep();
  return __VERIFIER_nondet_bool() ? timeout : 0;
}
#define schedule_timeout_interruptible schedule_timeout
#define schedule_timeout_uninterruptible schedule_timeout

static inline int cond_resched(void) {
  might_sleep();
  return __VERIFIER_nondet_bool();
}
