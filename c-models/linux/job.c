/* What work items, timers and tasklets share: a callback that is pending or not, and never runs
   beside itself. Each gets one thread for good, so arming it again and again adds no state. The
   state lies outside the driver's object, which may be freed while the thread idles. */
struct __cverify_job {
  _Bool pending, running, counted;
  /* While blocked it cannot be armed; while held it does not start. */
  unsigned char blocked, held;
  /* The runs that a flush waits for. */
  unsigned char owed;
  struct __cverify_queue *queue;
};
typedef struct __cverify_job job;

/* `serve` gets the job and the driver's object. Starting its thread here, and not where the job is armed, keeps
   the creation of threads out of the driver's loops. */
job *__cverify_new_job(void (*serve)(void *, void *), void *object) {
  job *job = __cverify_alloc_kept(sizeof *job, 1);
  __cverify_spawn(serve, job, object);
  return job;
}

/* In an atomic section. A queue's flush waits only for `counted` jobs. Returns whether it was idle. */
_Bool __cverify_arm_job(job *job, struct __cverify_queue *queue, _Bool counted) {
  __cverify_fail_if(!job, "memory", "a work item, timer or tasklet is used before it is initialised");
  if (job->pending || job->blocked) return 0;
  job->pending = 1;
  job->queue = queue;
  job->counted = counted;
  if (counted) queue->outstanding++;
  return 1;
}

/* In an atomic section. Ends the delay of a pending job. Returns whether it is pending. */
_Bool __cverify_hasten_job(job *job) {
  if (!job || !job->pending) return 0;
  if (job->queue) job->queue->outstanding += !job->counted;
  job->counted = 1;
  return 1;
}

/* Begins an atomic section. Returns the queue to hand to __cverify_finish_job. */
struct __cverify_queue *__cverify_start_job(job *job, unsigned char level) {
  __cverify_idle_until(job->pending && !job->held && !(job->queue && job->queue->busy));
  struct __cverify_queue *queue = job->queue;
  if (queue) {
    queue->outstanding += !job->counted;
    queue->busy = queue->ordered;
  }
  job->pending = job->counted = 0;
  job->queue = 0;
  job->running = 1;
  if (level != NO_INTERRUPT) __cverify_enter_interrupt(level);
  return queue;
}

void __cverify_finish_job(job *job, struct __cverify_queue *queue) {
  __VERIFIER_atomic_begin();
  __cverify_check_loaded();
  job->running = 0;
  job->owed -= job->owed > 0;
  if (queue) {
    queue->outstanding--;
    queue->busy = 0;
  }
  __VERIFIER_atomic_end();
}

void __cverify_finish_in_interrupt(job *job) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_leave_interrupt();
  __cverify_finish_job(job, 0);
  __VERIFIER_atomic_end();
}

_Bool __cverify_job_running(job **handle) { return *handle && __atomic_load_n(&(*handle)->running, 5); }

_Bool __cverify_job_pending(job **handle) {
  __VERIFIER_atomic_begin();
  _Bool pending = *handle && (*handle)->pending;
  __VERIFIER_atomic_end();
  return pending;
}

/* Returns whether it was pending. */
_Bool __cverify_cancel_job(job **handle) {
  __VERIFIER_atomic_begin();
  job *job = *handle;
  _Bool pending = job && job->pending;
  if (pending) {
    if (job->counted && job->queue) job->queue->outstanding--;
    job->pending = job->counted = 0;
    job->queue = 0;
    if (job->owed > job->running) job->owed = job->running;
  }
  __VERIFIER_atomic_end();
  return pending;
}

/* Also stops a job that arms itself, and with `for_good` all later arming. */
_Bool __cverify_cancel_job_and_wait(job **handle, _Bool for_good) {
  __VERIFIER_atomic_begin();
  job *job = *handle;
  _Bool pending = __cverify_cancel_job(handle);
  if (job) job->blocked++;
  __VERIFIER_atomic_end();
  if (!job) return 0;
  __cverify_atomic_when(!job->running);
  job->blocked -= !for_good;
  __VERIFIER_atomic_end();
  return pending;
}

/* Waits for the runs that are due now, which one whose delay has not run out is not. Returns whether there were any. */
_Bool __cverify_flush_job(job **handle) {
  __VERIFIER_atomic_begin();
  job *job = *handle;
  _Bool due = job && (job->owed = (job->pending && (job->counted || !job->queue)) + job->running) > 0;
  __VERIFIER_atomic_end();
  if (!due) return 0;
  __cverify_atomic_when(job->owed == 0);
  __VERIFIER_atomic_end();
  return 1;
}

/* These two are called in an atomic section. The second returns whether the job can be armed. */
void __cverify_hold_job(job *job, int change) { job->held += change; }
_Bool __cverify_block_job(job *job, int change) { return (job->blocked += change) == 0; }

void __cverify_await_job(job *job) {
  __cverify_atomic_when(!job->running);
  __VERIFIER_atomic_end();
}
