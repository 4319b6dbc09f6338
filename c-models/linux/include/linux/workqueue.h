#pragma once
#include <linux/sched.h>
#include <linux/timer.h>
typedef void (*work_func_t)(struct work_struct *);
extern struct workqueue_struct *system_wq, *system_long_wq, *system_unbound_wq, *system_highpri_wq;
#define WQ_UNBOUND 2
#define WQ_FREEZABLE 4
#define WQ_MEM_RECLAIM 8
#define WQ_HIGHPRI 16
#define __WQ_ORDERED (1 << 17)
#define DECLARE_WORK(name, function) struct work_struct name = {.func = function}
#define DECLARE_DELAYED_WORK(name, function) struct delayed_work name = {.work = {.func = function}}
#define INIT_DELAYED_WORK(delayed, function) INIT_WORK(&(delayed)->work, function)
#define to_delayed_work(item) container_of(item, struct delayed_work, work)

void __init_work(struct work_struct *);
static inline void INIT_WORK(struct work_struct *work, work_func_t function) {
  __init_work(work);
  work->data.counter = 0;
  work->func = function;
}

struct workqueue_struct *alloc_workqueue(const char *name, unsigned flags, int max_active, ...);
void __flush_workqueue(struct workqueue_struct *), drain_workqueue(struct workqueue_struct *);
void destroy_workqueue(struct workqueue_struct *);
#define flush_workqueue __flush_workqueue
#define alloc_ordered_workqueue(name, flags, ...) alloc_workqueue(name, __WQ_ORDERED | (flags), 1, ##__VA_ARGS__)
#define create_singlethread_workqueue(name) alloc_ordered_workqueue("%s", 0, name)
#define create_workqueue(name) alloc_workqueue("%s", 0, 1, name)

bool queue_work_on(int, struct workqueue_struct *, struct work_struct *);
bool queue_delayed_work_on(int, struct workqueue_struct *, struct delayed_work *, unsigned long delay);
bool mod_delayed_work_on(int, struct workqueue_struct *, struct delayed_work *, unsigned long delay);
bool cancel_work(struct work_struct *), cancel_work_sync(struct work_struct *), flush_work(struct work_struct *);
bool cancel_delayed_work(struct delayed_work *), cancel_delayed_work_sync(struct delayed_work *);
bool flush_delayed_work(struct delayed_work *);
#define queue_work(queue, item) queue_work_on(0, queue, item)
#define queue_delayed_work(queue, delayed, delay) queue_delayed_work_on(0, queue, delayed, delay)
#define mod_delayed_work(queue, delayed, delay) mod_delayed_work_on(0, queue, delayed, delay)
#define schedule_work(item) queue_work(system_wq, item)
#define schedule_delayed_work(delayed, delay) queue_delayed_work(system_wq, delayed, delay)
#define work_pending(item) (atomic_long_read(&(item)->data) & 1)
#define delayed_work_pending(delayed) work_pending(&(delayed)->work)
#define flush_scheduled_work() flush_workqueue(system_wq)
