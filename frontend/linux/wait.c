/* Wait queues. A waiter joins, tests its condition, and then sleeps or leaves. Waking turns all the
   sleepers into wake-ups, and nobody joins until those are taken, so none goes to a latecomer. */
extern __thread struct task_struct *__cverify_kthread;
extern __thread _Bool __cverify_is_process;
extern unsigned __cverify_processes_awake;

/* As <linux/wait.h> reads the result of a sleep. */
enum { WOKEN, SIGNALLED, LEFT_ALONE };

void init_waitqueue_head(wait_queue_head_t *queue) {
  __VERIFIER_atomic_begin();
  queue->lock.locked = queue->lock.owner = 0;
  queue->plain.sleepers = queue->plain.wakeups = 0;
  queue->interruptible.sleepers = queue->interruptible.wakeups = 0;
  __VERIFIER_atomic_end();
}

static void wake(struct __cverify_waiters *waiters) {
  waiters->wakeups += waiters->sleepers;
  waiters->sleepers = 0;
}

void wake_up(wait_queue_head_t *queue) {
  __VERIFIER_atomic_begin();
  wake(&queue->plain);
  wake(&queue->interruptible);
  __VERIFIER_atomic_end();
}

void wake_up_interruptible(wait_queue_head_t *queue) {
  __VERIFIER_atomic_begin();
  wake(&queue->interruptible);
  __VERIFIER_atomic_end();
}

int waitqueue_active(wait_queue_head_t *queue) {
  __VERIFIER_atomic_begin();
  _Bool active = queue->plain.sleepers || queue->interruptible.sleepers;
  __VERIFIER_atomic_end();
  /* A process in poll may be on the queue as well. */
  return active || __VERIFIER_nondet_bool();
}

void __cverify_join_waiters(struct __cverify_waiters *waiters) {
  __cverify_atomic_when(waiters->wakeups == 0);
  waiters->sleepers++;
  __VERIFIER_atomic_end();
}

/* Returns whether this waiter was woken. */
_Bool __cverify_leave_waiters(struct __cverify_waiters *waiters) {
  __VERIFIER_atomic_begin();
  _Bool woken = waiters->wakeups > 0;
  waiters->wakeups -= woken;
  waiters->sleepers -= !woken;
  __VERIFIER_atomic_end();
  return woken;
}

void __cverify_sleep(struct __cverify_waiters *waiters) {
  struct task_struct *kthread = __cverify_kthread;
  if (kthread) {
    __cverify_idle_until(waiters->wakeups > 0 || kthread->kicked);
    kthread->kicked = 0;
    __cverify_leave_waiters(waiters);
    __VERIFIER_atomic_end();
  } else {
    __cverify_atomic_when(waiters->wakeups > 0);
    waiters->wakeups--;
    __VERIFIER_atomic_end();
  }
}

/* A process that waits for input which never comes is not deadlocked: its user kills it. So once all
   processes sleep, each is LEFT_ALONE, still on the queue. If its condition is true by then, it
   missed a wake-up, and goes on to a sleep that no signal ends. */
static int sleep_as_process(struct __cverify_waiters *waiters) {
  if (__VERIFIER_nondet_bool()) return __cverify_leave_waiters(waiters) ? WOKEN : SIGNALLED;
  __atomic_fetch_sub(&__cverify_processes_awake, 1, 5);
  __cverify_atomic_when(waiters->wakeups > 0 || __cverify_processes_awake == 0);
  __cverify_processes_awake++;
  _Bool woken = waiters->wakeups > 0;
  waiters->wakeups -= woken;
  __VERIFIER_atomic_end();
  return woken ? WOKEN : LEFT_ALONE;
}

int __cverify_sleep_interruptible(struct __cverify_waiters *waiters) {
  if (__cverify_is_process) return sleep_as_process(waiters);
  if (__cverify_kthread) {
    __cverify_sleep(waiters);
    return WOKEN;
  }
  __cverify_atomic_when_or_spuriously(waiters->wakeups > 0);
  _Bool woken = __cverify_leave_waiters(waiters);
  __VERIFIER_atomic_end();
  return woken ? WOKEN : SIGNALLED;
}
