#pragma once
#include <linux/semaphore.h>
#include <linux/wait.h>
#define DECLARE_COMPLETION(name) struct completion name = {0}
#define DECLARE_COMPLETION_ONSTACK DECLARE_COMPLETION
void init_completion(struct completion *), reinit_completion(struct completion *), wait_for_completion(struct completion *);
void complete(struct completion *), complete_all(struct completion *);
bool completion_done(struct completion *), try_wait_for_completion(struct completion *);
int wait_for_completion_interruptible(struct completion *), wait_for_completion_killable(struct completion *);
unsigned long wait_for_completion_timeout(struct completion *, unsigned long timeout);
long wait_for_completion_interruptible_timeout(struct completion *, unsigned long timeout);
