/* Semaphores and completions: a count that waiters take from (kernel/locking/semaphore.c, kernel/sched/completion.c). */
struct semaphore;
struct completion;

static const unsigned COMPLETE_FOR_ALL = -1;
enum { ETIME = 62 };

static _Bool take(unsigned *count) {
  _Bool available = *count > 0;
  *count -= available && *count != COMPLETE_FOR_ALL;
  return available;
}

static _Bool try_to_take(unsigned *count) {
  __VERIFIER_atomic_begin();
  _Bool taken = take(count);
  __VERIFIER_atomic_end();
  return taken;
}

/* A user can always kill a process. Elsewhere a signal is no way out of a deadlock. */
static _Bool take_unless_signalled(unsigned *count, _Bool is_event) {
  might_sleep();
  is_event = is_event && !__cverify_is_process && __cverify_expects_event();
  __cverify_atomic_when_or_spuriously(*count > 0 || __cverify_is_process || (is_event && __cverify_event_sources));
  _Bool taken = take(count);
  __VERIFIER_atomic_end();
  return taken;
}

static void give(unsigned *count) {
  __VERIFIER_atomic_begin();
  *count += *count != COMPLETE_FOR_ALL;
  __VERIFIER_atomic_end();
}

void sema_init(struct semaphore *semaphore, int count) { semaphore->count = count; }
void up(struct semaphore *semaphore) { give(&semaphore->count); }
int down_trylock(struct semaphore *semaphore) { return !try_to_take(&semaphore->count); }
int down_interruptible(struct semaphore *semaphore) { return take_unless_signalled(&semaphore->count, 0) ? 0 : -EINTR; }
int down_killable(struct semaphore *semaphore) { return down_interruptible(semaphore); }

void down(struct semaphore *semaphore) {
  might_sleep();
  __cverify_atomic_when(semaphore->count > 0);
  take(&semaphore->count);
  __VERIFIER_atomic_end();
}

int down_timeout(struct semaphore *semaphore) {
  might_sleep();
  return down_trylock(semaphore) ? -ETIME : 0;
}

void init_completion(struct completion *completion) { __atomic_store_n(&completion->done, 0, 5); }
void reinit_completion(struct completion *completion) { init_completion(completion); }
void complete(struct completion *completion) { give(&completion->done); }
void complete_all(struct completion *completion) { __atomic_store_n(&completion->done, COMPLETE_FOR_ALL, 5); }
_Bool completion_done(struct completion *completion) { return __atomic_load_n(&completion->done, 5); }
_Bool try_wait_for_completion(struct completion *completion) { return try_to_take(&completion->done); }

void wait_for_completion(struct completion *completion) {
  might_sleep();
  _Bool expects_event = __cverify_expects_event();
  for (_Bool taken = 0; !taken; __VERIFIER_atomic_end()) {
    __cverify_atomic_when(completion->done > 0 || (expects_event && __cverify_event_sources));
    taken = take(&completion->done);
  }
}

void wait_for_completion_io(struct completion *completion) { wait_for_completion(completion); }

int wait_for_completion_interruptible(struct completion *completion) {
  return take_unless_signalled(&completion->done, 1) ? 0 : -ERESTARTSYS;
}

int wait_for_completion_killable(struct completion *completion) { return wait_for_completion_interruptible(completion); }

/* What is left of a timed wait that succeeds. */
long __cverify_time_left(unsigned long timeout) {
  unsigned long spent = cverify_any();
  return spent < timeout && (long)(timeout - spent) > 0 ? timeout - spent : 1;
}

/* Waiting and then succeeding is the same as starting later, so a timed wait is one test. */
unsigned long wait_for_completion_timeout(struct completion *completion, unsigned long timeout) {
  might_sleep();
  return try_wait_for_completion(completion) ? __cverify_time_left(timeout) : 0;
}

unsigned long wait_for_completion_io_timeout(struct completion *completion, unsigned long timeout) {
  return wait_for_completion_timeout(completion, timeout);
}

long wait_for_completion_interruptible_timeout(struct completion *completion, unsigned long timeout) {
  return wait_for_completion_timeout(completion, timeout) ?: cverify_maybe() ? -ERESTARTSYS : 0;
}

long wait_for_completion_killable_timeout(struct completion *completion, unsigned long timeout) {
  return wait_for_completion_interruptible_timeout(completion, timeout);
}
