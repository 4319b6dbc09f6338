/* kernel/workqueue.c */
struct delayed_work;
typedef struct __cverify_queue queue;

enum { WORK_STRUCT_PENDING = 1, WQ_BH = 1, WQ_ORDERED = 1 << 17 };

static queue shared_queue, softirq_queue = {.in_softirq = 1};
queue *system_bh_wq = &softirq_queue, *system_bh_highpri_wq = &softirq_queue;
queue *system_wq = &shared_queue, *system_long_wq = &shared_queue, *system_highpri_wq = &shared_queue;
queue *system_unbound_wq = &shared_queue, *system_freezable_wq = &shared_queue, *system_power_efficient_wq = &shared_queue;
queue *system_freezable_power_efficient_wq = &shared_queue, *system_percpu_wq = &shared_queue, *system_dfl_wq = &shared_queue;

/* In an atomic section. The macro work_pending tests this bit. */
static void show_pending(struct work_struct *work) {
  work->data.counter = __cverify_job_pending(&work->cverify.job) ? WORK_STRUCT_PENDING : 0;
}

static void serve_work(void *job, void *item) {
  struct work_struct *work = item;
  for (;;) {
    queue *queue = __cverify_start_job(job, NO_INTERRUPT);
    work->data.counter = 0;
    _Bool in_softirq = queue && queue->in_softirq;
    if (in_softirq) __cverify_enter_interrupt(SOFT_INTERRUPT);
    __VERIFIER_atomic_end();
    work->func(work);
    if (in_softirq) {
      __cverify_on_locks_changing();
      __VERIFIER_atomic_begin();
      __cverify_leave_interrupt();
      __VERIFIER_atomic_end();
    }
    __cverify_on_return();
    __cverify_finish_job(job, queue);
  }
}

void __cverify_init_work(struct work_struct *work) { work->cverify.job = __cverify_new_job(serve_work, work); }

/* INIT_WORK calls it, and then sets the function. */
void __init_work(struct work_struct *work) { __cverify_init_work(work); }

/* Flushing does not wait for work whose delay has not run out. */
static _Bool add(queue *queue, struct work_struct *work, _Bool is_delayed) {
  __VERIFIER_atomic_begin();
  _Bool queued = __cverify_arm_job(work->cverify.job, queue, !is_delayed);
  show_pending(work);
  __VERIFIER_atomic_end();
  return queued;
}

_Bool queue_work_on(int processor, queue *queue, struct work_struct *work) { return add(queue, work, 0); }
_Bool queue_work_node(int node, queue *queue, struct work_struct *work) { return add(queue, work, 0); }

_Bool queue_delayed_work_on(int processor, queue *queue, struct delayed_work *delayed, unsigned long delay) {
  return add(queue, &delayed->work, delay != 0);
}

_Bool cancel_work(struct work_struct *work) {
  __VERIFIER_atomic_begin();
  _Bool pending = __cverify_cancel_job(&work->cverify.job);
  show_pending(work);
  __VERIFIER_atomic_end();
  return pending;
}

_Bool mod_delayed_work_on(int processor, queue *queue, struct delayed_work *delayed, unsigned long delay) {
  __VERIFIER_atomic_begin();
  _Bool pending = cancel_work(&delayed->work);
  add(queue, &delayed->work, delay != 0);
  __VERIFIER_atomic_end();
  return pending;
}

static _Bool cancel_and_wait(struct work_struct *work, _Bool disables) {
  might_sleep();
  _Bool pending = __cverify_cancel_job_and_wait(&work->cverify.job, disables);
  __VERIFIER_atomic_begin();
  show_pending(work);
  __VERIFIER_atomic_end();
  return pending;
}

_Bool cancel_work_sync(struct work_struct *work) { return cancel_and_wait(work, 0); }
_Bool disable_work_sync(struct work_struct *work) { return cancel_and_wait(work, 1); }
_Bool cancel_delayed_work(struct delayed_work *delayed) { return cancel_work(&delayed->work); }
_Bool cancel_delayed_work_sync(struct delayed_work *delayed) { return cancel_work_sync(&delayed->work); }
_Bool disable_delayed_work_sync(struct delayed_work *delayed) { return disable_work_sync(&delayed->work); }

_Bool disable_work(struct work_struct *work) {
  __VERIFIER_atomic_begin();
  _Bool pending = cancel_work(work);
  __cverify_block_job(work->cverify.job, 1);
  __VERIFIER_atomic_end();
  return pending;
}

_Bool enable_work(struct work_struct *work) {
  __VERIFIER_atomic_begin();
  _Bool is_enabled = __cverify_block_job(work->cverify.job, -1);
  __VERIFIER_atomic_end();
  return is_enabled;
}

_Bool disable_delayed_work(struct delayed_work *delayed) { return disable_work(&delayed->work); }
_Bool enable_delayed_work(struct delayed_work *delayed) { return enable_work(&delayed->work); }

_Bool flush_work(struct work_struct *work) {
  might_sleep();
  return __cverify_flush_job(&work->cverify.job);
}

_Bool flush_delayed_work(struct delayed_work *delayed) {
  __VERIFIER_atomic_begin();
  __cverify_hasten_job(delayed->work.cverify.job);
  __VERIFIER_atomic_end();
  return flush_work(&delayed->work);
}

/* The timer inside a delayed work item is never started. */
void delayed_work_timer_fn(struct timer_list *timer) {}

/* Only alloc_ordered_workqueue keeps items apart, whatever `max_active` is (Documentation/core-api/workqueue.rst). */
queue *alloc_workqueue(const char *name, unsigned flags) {
  might_sleep();
  if (__cverify_is_short_of_memory()) return 0;
  if (flags & WQ_ORDERED) __cverify_assumption("an ordered work queue runs one item at a time, but in any order");
  queue *queue = cverify_zeroed(sizeof *queue);
  queue->ordered = (flags & WQ_ORDERED) != 0;
  queue->in_softirq = (flags & WQ_BH) != 0;
  return queue;
}

void drain_workqueue(queue *queue) {
  might_sleep();
  __cverify_atomic_when(queue->outstanding == 0);
  __VERIFIER_atomic_end();
}

void __flush_workqueue(queue *queue) {
  __cverify_assumption("flushing a work queue also waits for work that is queued meanwhile");
  drain_workqueue(queue);
}

void destroy_workqueue(queue *queue) {
  drain_workqueue(queue);
  __cverify_free(queue);
}
