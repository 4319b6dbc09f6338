/* Who a thread is. Both stay zero in the threads that the command line starts. */
__thread struct task_struct *__cverify_kthread;
__thread _Bool __cverify_is_process;
/* The processes that have a device open and are not asleep on a wait queue. */
unsigned __cverify_processes_awake;

struct task_struct *get_current(void) {
  static struct task_struct any_process = {.pid = 1};
  return __cverify_kthread ? __cverify_kthread : &any_process;
}
