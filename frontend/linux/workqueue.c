static struct workqueue_struct shared_queue;
struct workqueue_struct *system_wq = &shared_queue;

static void serve_work(void *job, void *item) {
  struct work_struct *work = item;
  for (;;) {
    struct workqueue_struct *queue = __cverify_start_job(job, NO_INTERRUPT);
    work->func(work);
    __cverify_on_return();
    __cverify_finish_job(job, queue);
  }
}

void INIT_WORK(struct work_struct *work, void (*function)(struct work_struct *)) {
  work->func = function;
  work->job = __cverify_new_job(serve_work, work);
}

/* Flushing a queue does not wait for work whose delay has not run out. */
_Bool __cverify_queue_work(struct workqueue_struct *queue, struct work_struct *work, _Bool delayed) {
  __VERIFIER_atomic_begin();
  _Bool queued = __cverify_arm_job(work->job, queue, !delayed);
  __VERIFIER_atomic_end();
  return queued;
}

struct workqueue_struct *__cverify_alloc_workqueue(_Bool ordered) {
  might_sleep();
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) return 0;
  if (ordered) __cverify_assumption("an ordered work queue runs one item at a time, but in any order");
  struct workqueue_struct *queue = __cverify_alloc_kept(sizeof *queue, 1);
  queue->ordered = ordered;
  return queue;
}

void drain_workqueue(struct workqueue_struct *queue) {
  might_sleep();
  __cverify_atomic_when(queue->outstanding == 0);
  __VERIFIER_atomic_end();
}

void flush_workqueue(struct workqueue_struct *queue) {
  __cverify_assumption("flushing a work queue also waits for work that is queued meanwhile");
  drain_workqueue(queue);
}

void destroy_workqueue(struct workqueue_struct *queue) {
  drain_workqueue(queue);
  __cverify_free(queue);
}
