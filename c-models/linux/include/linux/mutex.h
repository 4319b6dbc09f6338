#pragma once
#include <linux/list.h>
#include <linux/spinlock.h>
#define __MUTEX_INITIALIZER(name) {}
#define DEFINE_MUTEX(name) struct mutex name = {}
void mutex_init(struct mutex *), mutex_destroy(struct mutex *), mutex_lock(struct mutex *), mutex_unlock(struct mutex *);
int mutex_lock_interruptible(struct mutex *), mutex_trylock(struct mutex *), mutex_is_locked(struct mutex *);
#define mutex_lock_killable mutex_lock_interruptible
#define mutex_lock_nested(mutex, subclass) mutex_lock(mutex)

#define DECLARE_RWSEM(name) struct rw_semaphore name = {}
#define init_rwsem __init_rwsem
void __init_rwsem(struct rw_semaphore *), down_read(struct rw_semaphore *), up_read(struct rw_semaphore *);
void down_write(struct rw_semaphore *), up_write(struct rw_semaphore *);
int down_write_trylock(struct rw_semaphore *);
