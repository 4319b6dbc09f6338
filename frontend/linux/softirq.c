/* Timers and tasklets. A pending timer may fire at any moment, whatever its expiry time. */
static void finish(struct __cverify_job *job) {
  __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  __cverify_leave_interrupt();
  __cverify_finish_job(job, 0);
  __VERIFIER_atomic_end();
}

static void serve_timer(void *job, void *object) {
  struct timer_list *timer = object;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    timer->function(timer);
    finish(job);
  }
}

void timer_setup(struct timer_list *timer, void (*callback)(struct timer_list *), unsigned flags) {
  timer->function = callback;
  timer->job = __cverify_new_job(serve_timer, timer);
}

/* Returns whether it was pending. */
int __cverify_arm_timer(struct timer_list *timer) {
  __VERIFIER_atomic_begin();
  _Bool pending = __cverify_job_pending(&timer->job);
  __cverify_arm_job(timer->job, 0, 0);
  __VERIFIER_atomic_end();
  return pending;
}

int __cverify_delete_timer_and_wait(struct timer_list *timer, _Bool for_good) {
  __cverify_fail_if(__cverify_interrupt_level == HARD_INTERRUPT, "locking", "an interrupt handler waits for a timer");
  return __cverify_cancel_job_and_wait(&timer->job, for_good);
}

static void serve_tasklet(void *job, void *object) {
  struct tasklet_struct *tasklet = object;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    if (tasklet->callback) tasklet->callback(tasklet);
    else tasklet->func(tasklet->data);
    finish(job);
  }
}

void __cverify_init_tasklet(struct tasklet_struct *tasklet, void (*callback)(struct tasklet_struct *),
                            void (*function)(unsigned long), unsigned long data) {
  tasklet->callback = callback;
  tasklet->func = function;
  tasklet->data = data;
  tasklet->job = __cverify_new_job(serve_tasklet, tasklet);
}

void tasklet_schedule(struct tasklet_struct *tasklet) {
  __VERIFIER_atomic_begin();
  __cverify_arm_job(tasklet->job, 0, 0);
  __VERIFIER_atomic_end();
}

void tasklet_disable(struct tasklet_struct *tasklet) {
  __VERIFIER_atomic_begin();
  struct __cverify_job *job = tasklet->job;
  __cverify_hold_job(job, 1);
  __VERIFIER_atomic_end();
  __cverify_await_job(job);
}

void tasklet_enable(struct tasklet_struct *tasklet) {
  __VERIFIER_atomic_begin();
  __cverify_hold_job(tasklet->job, -1);
  __VERIFIER_atomic_end();
}

/* A tasklet that is scheduled still runs. */
void tasklet_kill(struct tasklet_struct *tasklet) {
  might_sleep();
  __cverify_flush_job(&tasklet->job);
  __cverify_cancel_job_and_wait(&tasklet->job, 0);
}
