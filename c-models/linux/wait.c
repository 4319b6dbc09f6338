/* Wait queues (kernel/sched/wait.c). A waiter joins, tests its condition, and then sleeps or leaves. Waking turns all the
   sleepers into wake-ups, and nobody joins until those are taken, so none goes to a latecomer. */
struct wait_queue_head;
typedef struct __cverify_waiters waiters;

enum { TASK_INTERRUPTIBLE = 1, TASK_UNINTERRUPTIBLE = 2, TASK_WAKEKILL = 0x100 };

/* The wait that a thread has prepared, and the waiters among whom it counts until it is woken. */
static __thread waiters *joined;
static __thread _Bool takes_signals, is_signalled;
/* A process that waits for input which never comes is not deadlocked: its user kills it. So once all processes sleep, each
   is left alone, still on the queue. If its condition is true by then, it missed a wake-up, and sleeps for good. */
static __thread _Bool is_left_alone;
/* A condition that reads a device can come true with no wake-up, and then an interrupt follows. But if all that it has read
   since it joined is zeros, or all is ones, the device has not changed. */
static __thread _Bool has_read_zeros, has_read_ones;

void __cverify_on_register_read(_Bool has_zeros, _Bool has_ones) {
  if (!joined) return;
  /* Where the condition has not got as far as the device before, there is nothing to compare with. */
  _Bool is_first = is_left_alone && !has_read_zeros && !has_read_ones;
  has_read_zeros |= has_zeros | is_first;
  has_read_ones |= has_ones | is_first;
}

void __init_waitqueue_head(struct wait_queue_head *queue) {
  __VERIFIER_atomic_begin();
  queue->lock.rlock.cverify.locked = queue->lock.rlock.cverify.owner = 0;
  queue->head.next = queue->head.prev = &queue->head;
  queue->cverify.plain.sleepers = queue->cverify.plain.wakeups = 0;
  queue->cverify.interruptible.sleepers = queue->cverify.interruptible.wakeups = 0;
  __VERIFIER_atomic_end();
}

/* In an atomic section. */
static void follow_links(struct wait_queue_head *queue) {
  __cverify_fail_if(!queue->head.next, "memory", "a wait queue is used before it is initialised");
}

static void wake(waiters *waiters) {
  waiters->wakeups += waiters->sleepers;
  waiters->sleepers = 0;
}

int __wake_up(struct wait_queue_head *queue, unsigned mode) {
  __VERIFIER_atomic_begin();
  follow_links(queue);
  if (mode & TASK_UNINTERRUPTIBLE) wake(&queue->cverify.plain);
  wake(&queue->cverify.interruptible);
  __VERIFIER_atomic_end();
  return 0;
}

void __wake_up_locked(struct wait_queue_head *queue, unsigned mode) { __wake_up(queue, mode); }
void __wake_up_sync(struct wait_queue_head *queue, unsigned mode) { __wake_up(queue, mode); }
void __wake_up_sync_key(struct wait_queue_head *queue, unsigned mode) { __wake_up(queue, mode); }

int waitqueue_active(struct wait_queue_head *queue) {
  __VERIFIER_atomic_begin();
  _Bool active = queue->cverify.plain.sleepers || queue->cverify.interruptible.sleepers;
  __VERIFIER_atomic_end();
  /* A process in poll may be on the queue as well. */
  return active || cverify_maybe();
}

/* Returns whether this waiter was woken. */
static _Bool leave(void) {
  __VERIFIER_atomic_begin();
  _Bool woken = joined->wakeups > 0;
  joined->wakeups -= woken;
  joined->sleepers -= !woken;
  __VERIFIER_atomic_end();
  joined = 0;
  has_read_zeros = has_read_ones = 0;
  return woken;
}

static void sleep_until_woken(_Bool awaits_events) {
  struct task_struct *kthread = __cverify_kthread;
  if (kthread) {
    __cverify_idle_until(joined->wakeups > 0 || kthread->cverify.kicked);
    kthread->cverify.kicked = 0;
  } else {
    awaits_events = awaits_events && __cverify_expects_event();
    __cverify_atomic_when(joined->wakeups > 0 || (awaits_events && __cverify_event_sources));
  }
  leave();
  __VERIFIER_atomic_end();
}

static void sleep_as_process(void) {
  if (cverify_maybe()) {
    is_signalled = !leave();
    return;
  }
  /* With a mutex it may keep the other processes from ever sleeping, though all wait for the device. */
  _Bool awaits_events = __cverify_mutexes_held && __cverify_expects_event();
  __atomic_fetch_sub(&__cverify_processes_awake, 1, 5);
  __cverify_atomic_when(joined->wakeups > 0 || __cverify_processes_awake == 0 || (awaits_events && __cverify_event_sources));
  is_left_alone = joined->wakeups == 0 && __cverify_processes_awake == 0;
  __cverify_processes_awake++;
  if (!is_left_alone) is_signalled = !leave();
  __VERIFIER_atomic_end();
}

/* To an interruptible wait, kthread_stop is a signal. */
static _Bool is_stopped(void) { return __cverify_kthread && __atomic_load_n(&__cverify_kthread->cverify.should_stop, 5); }

void init_wait_entry(void) {}

/* The wait_event macros call this, test their condition, and then call schedule or finish_wait, or give up on a signal. */
long prepare_to_wait_event(struct wait_queue_head *queue, void *entry, int state) {
  if (is_left_alone) return 0;
  if (is_signalled || (state & TASK_INTERRUPTIBLE && is_stopped())) {
    is_signalled = 0;
    return -ERESTARTSYS;
  }
  takes_signals = (state & (TASK_INTERRUPTIBLE | TASK_WAKEKILL)) != 0;
  waiters *waiters = state & TASK_INTERRUPTIBLE ? &queue->cverify.interruptible : &queue->cverify.plain;
  /* Coming later is the same as waiting here, and no deadlock. */
  __VERIFIER_atomic_begin();
  __VERIFIER_assume(waiters->wakeups == 0);
  follow_links(queue);
  waiters->sleepers++;
  __VERIFIER_atomic_end();
  joined = waiters;
  return 0;
}

void finish_wait(void) {
  if (is_left_alone) sleep_until_woken(has_read_zeros && has_read_ones);
  else if (joined) leave();
  is_left_alone = 0;
}

void schedule(void) {
  might_sleep();
  if (!joined) {
    __cverify_assumption("outside wait_event, schedule() returns without being woken, so a wake-up that it misses is not found");
  } else if (is_left_alone) {
    is_left_alone = 0;
    is_signalled = !leave();
  } else if (!takes_signals || __cverify_kthread) {
    sleep_until_woken(1);
  } else if (__cverify_is_process) {
    sleep_as_process();
  } else {
    _Bool awaits_events = __cverify_expects_event();
    __cverify_atomic_when_or_spuriously(joined->wakeups > 0 || (awaits_events && __cverify_event_sources));
    is_signalled = !leave();
    __VERIFIER_atomic_end();
  }
}

void io_schedule(void) { schedule(); }

/* Waiting and then succeeding is the same as starting later, so a timed wait does not block. */
long schedule_timeout(long timeout) {
  might_sleep();
  if (joined) {
    is_signalled = takes_signals && !__cverify_kthread && cverify_maybe();
    leave();
  }
  return timeout > 0 && cverify_maybe() ? cverify_between(1, timeout) : 0;
}

long schedule_timeout_interruptible(long timeout) { return schedule_timeout(timeout); }
long schedule_timeout_uninterruptible(long timeout) { return schedule_timeout(timeout); }
long schedule_timeout_killable(long timeout) { return schedule_timeout(timeout); }
long schedule_timeout_idle(long timeout) { return schedule_timeout(timeout); }
int fatal_signal_pending(void) { return !__cverify_kthread && cverify_maybe(); }
int signal_pending(void) { return is_stopped() || fatal_signal_pending(); }

/* For a wait loop that is written out, and for poll. */
void add_wait_queue(struct wait_queue_head *queue) {
  __VERIFIER_atomic_begin();
  follow_links(queue);
  __VERIFIER_atomic_end();
}

void prepare_to_wait(struct wait_queue_head *queue) { add_wait_queue(queue); }
void remove_wait_queue(struct wait_queue_head *queue) { add_wait_queue(queue); }

void poll_wait(void *file, struct wait_queue_head *queue) {
  might_sleep();
  if (queue) add_wait_queue(queue);
}
