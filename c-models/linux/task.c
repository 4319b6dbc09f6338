/* arch/x86/include/asm/current.h. kernel.h says what the variables mean. */
void __cverify_fill_task_struct(struct task_struct *, _Bool);

__thread struct task_struct *__cverify_kthread;
__thread _Bool __cverify_is_process;
unsigned __cverify_processes_awake;
_Atomic unsigned char __cverify_event_sources;

struct task_struct *get_current(void) {
  static __thread struct task_struct own;
  static __thread _Bool is_filled;
  if (__cverify_kthread) return __cverify_kthread;
  if (!is_filled) __cverify_fill_task_struct(&own, 0);
  is_filled = 1;
  return &own;
}

/* All processors share one copy of a per-CPU variable, as two tasks that run on one would. */
unsigned long this_cpu_off, __per_cpu_offset[8192];
