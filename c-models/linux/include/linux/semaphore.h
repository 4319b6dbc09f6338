#pragma once
#include <linux/mutex.h>

/* The count is 1 unless it is given, as in kernels before 6.4. */
#define __DEFINE_SEMAPHORE(name, count, ...) struct semaphore name = {count}
#define DEFINE_SEMAPHORE(...) __DEFINE_SEMAPHORE(__VA_ARGS__, 1, 1)
void sema_init(struct semaphore *, int count), down(struct semaphore *), up(struct semaphore *);
int down_trylock(struct semaphore *), down_interruptible(struct semaphore *), down_killable(struct semaphore *);
int down_timeout(struct semaphore *, long timeout);
