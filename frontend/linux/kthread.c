extern __thread struct task_struct *__cverify_kthread;
enum { EINTR = 4 };

static void run_kthread(void *argument, void *data) {
  struct task_struct *task = __cverify_kthread = argument;
  __cverify_idle_until(task->started);
  _Bool stopped = task->should_stop;
  __VERIFIER_atomic_end();
  int result = -EINTR;
  if (!stopped) {
    result = task->function(data);
    __cverify_on_return();
    __cverify_check_loaded();
  }
  __VERIFIER_atomic_begin();
  task->result = result;
  task->finished = 1;
  __VERIFIER_atomic_end();
}

struct task_struct *__cverify_kthread_create(int (*function)(void *), void *data) {
  might_sleep();
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) return (void *)(long)-ENOMEM;
  struct task_struct *task = __cverify_alloc_kept(sizeof *task, 1);
  task->function = function;
  __cverify_spawn(run_kthread, task, data);
  return task;
}

int wake_up_process(struct task_struct *task) {
  __VERIFIER_atomic_begin();
  task->kicked = task->started;
  task->started = 1;
  __VERIFIER_atomic_end();
  return 1;
}

_Bool kthread_should_stop(void) {
  __cverify_check_loaded();
  return __atomic_load_n(&__cverify_kthread->should_stop, 5);
}

int kthread_stop(struct task_struct *task) {
  might_sleep();
  __VERIFIER_atomic_begin();
  task->should_stop = task->kicked = task->started = 1;
  __VERIFIER_atomic_end();
  __cverify_atomic_when(task->finished);
  int result = task->result;
  __VERIFIER_atomic_end();
  return result;
}
