#pragma once
#include <linux/sched.h>
struct task_struct *kthread_create_on_node(int (*)(void *), void *);
bool kthread_should_stop(void);
int kthread_stop(struct task_struct *);
#define kthread_create(function, data, ...) kthread_create_on_node(function, data)
#define kthread_run(function, data, ...) __cverify_kthread_start(kthread_create(function, data))

static inline struct task_struct *__cverify_kthread_start(struct task_struct *task) {
  if (!IS_ERR(task)) wake_up_process(task);
  return task;
}
