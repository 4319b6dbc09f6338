/* Timers and tasklets (kernel/time/timer.c and hrtimer.c, kernel/softirq.c). A pending timer may fire at any moment,
   whatever its expiry time. */
struct hrtimer;

static void serve_timer(void *job, void *object) {
  struct timer_list *timer = object;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    __VERIFIER_atomic_end();
    timer->function(timer);
    __cverify_finish_in_interrupt(job);
  }
}

void __cverify_init_timer(struct timer_list *timer) { timer->cverify.job = __cverify_new_job(serve_timer, timer); }

void init_timer_key(struct timer_list *timer, void (*callback)(struct timer_list *)) {
  timer->function = callback;
  __cverify_init_timer(timer);
}

void init_timer_on_stack_key(struct timer_list *timer, void (*callback)(struct timer_list *)) { init_timer_key(timer, callback); }
int timer_pending(struct timer_list *timer) { return __cverify_job_pending(&timer->cverify.job); }

void add_timer(struct timer_list *timer) {
  __VERIFIER_atomic_begin();
  __cverify_arm_job(timer->cverify.job, 0, 0);
  __VERIFIER_atomic_end();
}

/* Returns whether it was pending. */
int mod_timer(struct timer_list *timer, unsigned long expires) {
  __VERIFIER_atomic_begin();
  _Bool pending = timer_pending(timer);
  timer->expires = expires;
  add_timer(timer);
  __VERIFIER_atomic_end();
  return pending;
}

void add_timer_on(struct timer_list *timer) { add_timer(timer); }

int timer_reduce(struct timer_list *timer, unsigned long expires) {
  __VERIFIER_atomic_begin();
  int pending = mod_timer(timer, timer_pending(timer) && (long)(timer->expires - expires) < 0 ? timer->expires : expires);
  __VERIFIER_atomic_end();
  return pending;
}

int mod_timer_pending(struct timer_list *timer, unsigned long expires) {
  __VERIFIER_atomic_begin();
  int pending = timer_pending(timer) && mod_timer(timer, expires);
  __VERIFIER_atomic_end();
  return pending;
}

int timer_delete(struct timer_list *timer) { return __cverify_cancel_job(&timer->cverify.job); }

static int delete_and_wait(struct timer_list *timer, _Bool for_good) {
  __cverify_fail_if(__cverify_interrupt_level == HARD_INTERRUPT, "locking", "an interrupt handler waits for a timer");
  return __cverify_cancel_job_and_wait(&timer->cverify.job, for_good);
}

int timer_delete_sync(struct timer_list *timer) { return delete_and_wait(timer, 0); }
int timer_shutdown_sync(struct timer_list *timer) { return delete_and_wait(timer, 1); }
int del_timer(struct timer_list *timer) { return timer_delete(timer); }
int del_timer_sync(struct timer_list *timer) { return timer_delete_sync(timer); }
int try_to_del_timer_sync(struct timer_list *timer) { return __cverify_job_running(&timer->cverify.job) ? -1 : timer_delete(timer); }

int timer_shutdown(struct timer_list *timer) {
  __VERIFIER_atomic_begin();
  _Bool pending = timer_delete(timer);
  if (timer->cverify.job) __cverify_block_job(timer->cverify.job, 1);
  __VERIFIER_atomic_end();
  return pending;
}

/* The expiry is most often counted from now, which is any time. */
void hrtimer_start_range_ns(struct hrtimer *timer) {
  __VERIFIER_atomic_begin();
  timer->_softexpires = timer->node.expires = __cverify_guess("when a high-resolution timer expires", 0LL);
  __cverify_arm_job(timer->cverify.job, 0, 0);
  __VERIFIER_atomic_end();
}

static void serve_hrtimer(void *job, void *object) {
  struct hrtimer *timer = object;
  for (;;) {
    __cverify_start_job(job, HARD_INTERRUPT);
    __VERIFIER_atomic_end();
    if (timer->function(timer)) hrtimer_start_range_ns(timer);
    __cverify_finish_in_interrupt(job);
  }
}

void hrtimer_init(struct hrtimer *timer) { timer->cverify.job = __cverify_new_job(serve_hrtimer, timer); }
int hrtimer_cancel(struct hrtimer *timer) { return __cverify_cancel_job_and_wait(&timer->cverify.job, 0); }
_Bool hrtimer_is_queued(struct hrtimer *timer) { return __cverify_job_pending(&timer->cverify.job); }
int hrtimer_callback_running(struct hrtimer *timer) { return __cverify_job_running(&timer->cverify.job); }
_Bool hrtimer_active(struct hrtimer *timer) { return hrtimer_is_queued(timer) || hrtimer_callback_running(timer); }
unsigned long long hrtimer_forward_now(struct hrtimer *timer) { return cverify_any(); }
long long hrtimer_cb_get_time(struct hrtimer *timer) { return cverify_any() >> 1; }

int hrtimer_try_to_cancel(struct hrtimer *timer) {
  __VERIFIER_atomic_begin();
  int result = hrtimer_callback_running(timer) ? -1 : __cverify_cancel_job(&timer->cverify.job);
  __VERIFIER_atomic_end();
  return result;
}

static void serve_tasklet(void *job, void *object) {
  struct tasklet_struct *tasklet = object;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    __VERIFIER_atomic_end();
    if (tasklet->use_callback) tasklet->callback(tasklet);
    else tasklet->func(tasklet->data);
    /* Its state is cleared after the callback has returned. */
    __cverify_use(tasklet);
    __cverify_finish_in_interrupt(job);
  }
}

void __cverify_init_tasklet(struct tasklet_struct *tasklet) {
  __VERIFIER_atomic_begin();
  tasklet->cverify.job = __cverify_new_job(serve_tasklet, tasklet);
  __cverify_hold_job(tasklet->cverify.job, tasklet->count.counter);
  __VERIFIER_atomic_end();
}

void tasklet_setup(struct tasklet_struct *tasklet, void (*callback)(struct tasklet_struct *)) {
  tasklet->callback = callback;
  tasklet->use_callback = 1;
  tasklet->count.counter = 0;
  __cverify_init_tasklet(tasklet);
}

void tasklet_init(struct tasklet_struct *tasklet, void (*function)(unsigned long), unsigned long data) {
  tasklet->func = function;
  tasklet->data = data;
  tasklet->use_callback = 0;
  tasklet->count.counter = 0;
  __cverify_init_tasklet(tasklet);
}

void tasklet_schedule(struct tasklet_struct *tasklet) {
  __VERIFIER_atomic_begin();
  __cverify_arm_job(tasklet->cverify.job, 0, 0);
  __VERIFIER_atomic_end();
}

void tasklet_hi_schedule(struct tasklet_struct *tasklet) { tasklet_schedule(tasklet); }

static void hold(struct tasklet_struct *tasklet, int change) {
  __VERIFIER_atomic_begin();
  __cverify_hold_job(tasklet->cverify.job, change);
  __VERIFIER_atomic_end();
}

void tasklet_enable(struct tasklet_struct *tasklet) { hold(tasklet, -1); }
void tasklet_disable_nosync(struct tasklet_struct *tasklet) { hold(tasklet, 1); }
void tasklet_disable(struct tasklet_struct *tasklet) { hold(tasklet, 1), __cverify_await_job(tasklet->cverify.job); }
void tasklet_disable_in_atomic(struct tasklet_struct *tasklet) { tasklet_disable(tasklet); }

/* A tasklet that is scheduled still runs. */
void tasklet_kill(struct tasklet_struct *tasklet) {
  might_sleep();
  __cverify_flush_job(&tasklet->cverify.job);
  __cverify_cancel_job_and_wait(&tasklet->cverify.job, 0);
}
