#pragma once
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/refcount.h>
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
void get_task_struct(struct task_struct *), put_task_struct(struct task_struct *);
long schedule_timeout_interruptible(long), schedule_timeout_uninterruptible(long);
int _cond_resched(void);
#define cond_resched _cond_resched
