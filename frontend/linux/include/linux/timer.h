#pragma once
#include <linux/jiffies.h>
#include <linux/spinlock.h>
int __cverify_arm_timer(struct timer_list *), __cverify_delete_timer_and_wait(struct timer_list *, bool for_good);
#define DEFINE_TIMER(name, callback) struct timer_list name; __AT_LOAD(name, timer_setup(&name, callback, 0))
#define from_timer(variable, timer, member) container_of(timer, __typeof__(*variable), member)
#define timer_container_of from_timer
void timer_setup(struct timer_list *, void (*callback)(struct timer_list *), unsigned flags);

static inline int mod_timer(struct timer_list *timer, unsigned long expires) {
  __atomic_store_n(&timer->expires, expires, __ORDERED);
  return __cverify_arm_timer(timer);
}

static inline void add_timer(struct timer_list *timer) { __cverify_arm_timer(timer); }
static inline int timer_pending(struct timer_list *timer) { return __cverify_job_pending(&timer->job); }
static inline int timer_delete(struct timer_list *timer) { return __cverify_cancel_job(&timer->job); }
static inline int timer_delete_sync(struct timer_list *timer) { return __cverify_delete_timer_and_wait(timer, false); }
static inline int timer_shutdown_sync(struct timer_list *timer) { return __cverify_delete_timer_and_wait(timer, true); }
#define del_timer timer_delete
#define del_timer_sync timer_delete_sync
