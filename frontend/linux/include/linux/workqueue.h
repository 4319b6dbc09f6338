#pragma once
#include <linux/sched.h>
#include <linux/timer.h>
typedef void (*work_func_t)(struct work_struct *);
extern struct workqueue_struct *system_wq;
#define system_long_wq system_wq
#define system_unbound_wq system_wq
#define system_highpri_wq system_wq
#define WQ_UNBOUND 2
#define WQ_FREEZABLE 4
#define WQ_MEM_RECLAIM 8
#define WQ_HIGHPRI 16
#define DECLARE_WORK(name, function) struct work_struct name; __AT_LOAD(name, INIT_WORK(&name, function))
#define DECLARE_DELAYED_WORK(name, function) struct delayed_work name; __AT_LOAD(name, INIT_WORK(&name.work, function))
#define INIT_DELAYED_WORK(delayed, function) INIT_WORK(&(delayed)->work, function)
#define to_delayed_work(item) container_of(item, struct delayed_work, work)

void INIT_WORK(struct work_struct *, work_func_t);
bool __cverify_queue_work(struct workqueue_struct *, struct work_struct *, bool delayed);
struct workqueue_struct *__cverify_alloc_workqueue(bool ordered);
void flush_workqueue(struct workqueue_struct *), drain_workqueue(struct workqueue_struct *);
void destroy_workqueue(struct workqueue_struct *);
#define alloc_workqueue(name, flags, max_active, ...) __cverify_alloc_workqueue((max_active) == 1 && (flags) & WQ_UNBOUND)
#define alloc_ordered_workqueue(...) __cverify_alloc_workqueue(true)
#define create_singlethread_workqueue(name) __cverify_alloc_workqueue(true)
#define create_workqueue(name) __cverify_alloc_workqueue(false)

static inline bool cancel_work_sync(struct work_struct *work) {
  might_sleep();
  return __cverify_cancel_job_and_wait(&work->job, false);
}

static inline bool flush_work(struct work_struct *work) {
  might_sleep();
  return __cverify_flush_job(&work->job);
}

static inline bool mod_delayed_work(struct workqueue_struct *queue, struct delayed_work *delayed, unsigned long delay) {
  return !__cverify_queue_work(queue, &delayed->work, delay != 0);
}

#define queue_work(queue, item) __cverify_queue_work(queue, item, false)
#define queue_delayed_work(queue, delayed, delay) __cverify_queue_work(queue, &(delayed)->work, (delay) != 0)
#define schedule_work(item) queue_work(system_wq, item)
#define schedule_delayed_work(delayed, delay) queue_delayed_work(system_wq, delayed, delay)
#define work_pending(item) __cverify_job_pending(&(item)->job)
#define delayed_work_pending(delayed) work_pending(&(delayed)->work)
#define cancel_work(item) __cverify_cancel_job(&(item)->job)
#define cancel_delayed_work(delayed) cancel_work(&(delayed)->work)
#define cancel_delayed_work_sync(delayed) cancel_work_sync(&(delayed)->work)
#define flush_delayed_work(delayed) flush_work(&(delayed)->work)
#define flush_scheduled_work() flush_workqueue(system_wq)
