/* kernel/kthread.c */
struct task_struct *cverify_new_task_struct(void);

void get_task_struct(struct task_struct *task) { __atomic_fetch_add(&task->cverify.references, 1, 5); }

void put_task_struct(struct task_struct *task) {
  __VERIFIER_atomic_begin();
  _Bool is_counted = task->cverify.function != 0;
  if (--task->cverify.references == 0 && is_counted) __cverify_free(task);
  __VERIFIER_atomic_end();
}

static void run_kthread(void *argument, void *data) {
  struct task_struct *task = __cverify_kthread = argument;
  __cverify_idle_until(task->cverify.started);
  _Bool stopped = task->cverify.should_stop;
  int (*function)(void *) = task->cverify.function;
  __VERIFIER_atomic_end();
  int result = -EINTR;
  if (!stopped) {
    result = function(data);
    __cverify_on_return();
    __cverify_check_loaded();
  }
  __VERIFIER_atomic_begin();
  task->cverify.result = result;
  task->cverify.finished = 1;
  put_task_struct(task);
  __VERIFIER_atomic_end();
}

struct task_struct *kthread_create_on_node(int (*function)(void *), void *data) {
  might_sleep();
  if (__cverify_is_short_of_memory()) return (void *)(long)-ENOMEM;
  struct task_struct *task = cverify_new_task_struct();
  task->cverify.function = function;
  task->cverify.references = 1;
  __cverify_spawn(run_kthread, task, data);
  return task;
}

int wake_up_process(struct task_struct *task) {
  __VERIFIER_atomic_begin();
  _Bool may_be_awake = task->cverify.started || !task->cverify.function;
  task->cverify.kicked = task->cverify.started;
  task->cverify.started = 1;
  __VERIFIER_atomic_end();
  return !may_be_awake || !cverify_maybe();
}

_Bool kthread_should_stop(void) {
  __cverify_check_loaded();
  return __cverify_kthread && __atomic_load_n(&__cverify_kthread->cverify.should_stop, 5);
}

_Bool kthread_freezable_should_stop(_Bool *was_frozen) {
  might_sleep();
  if (was_frozen) *was_frozen = cverify_maybe();
  return kthread_should_stop();
}

int kthread_stop(struct task_struct *task) {
  might_sleep();
  __VERIFIER_atomic_begin();
  get_task_struct(task);
  task->cverify.should_stop = task->cverify.kicked = task->cverify.started = 1;
  __VERIFIER_atomic_end();
  __cverify_atomic_when(task->cverify.finished);
  int result = task->cverify.result;
  put_task_struct(task);
  __VERIFIER_atomic_end();
  return result;
}
