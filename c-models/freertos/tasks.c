/* Tasks: their lives, priorities and delays. */
typedef struct tskTaskControlBlock *task_handle;

static unsigned char task_count;
static _Bool has_ended;
static void create_timer_task(void);

static unsigned char number_of(task_handle task) { return task ? task->number : self; }

static void run_task(void *code, void *task) {
  __VERIFIER_atomic_begin();
  self = number_of(task);
  void *argument = task_table[self].argument;
  __cverify_runs_as = bit_of(self);
  __VERIFIER_atomic_end();
  enter();
  leave();
  ((void (*)(void *))code)(argument);
  __cverify_fail_if(1, "assert", "a task returns from its function");
  __cverify_exit();
}

static task_handle create_task(void (*code)(void *), void *argument, UBaseType_t priority, task_handle *handle) {
  enter();
  if (task_count == MAX_TASKS) __cverify_unsupported("a sixteenth task");
  unsigned char number = ++task_count;
  task_handle task = &task_table[number];
  task->number = number;
  task->argument = argument;
  task->base_priority = priority < configMAX_PRIORITIES ? priority : configMAX_PRIORITIES - 1;
  set_priority(number, task->base_priority);
  ready |= bit_of(number);
  if (handle) *handle = task;
  task->thread = __cverify_spawn(run_task, (void *)code, task);
  leave();
  return task;
}

BaseType_t xTaskCreate(void (*code)(void *), const char *name, size_t stack_words, void *argument, UBaseType_t priority,
                       task_handle *handle) {
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) return errCOULD_NOT_ALLOCATE_REQUIRED_MEMORY;
  create_task(code, argument, priority, handle);
  return pdPASS;
}

task_handle xTaskCreateStatic(void (*code)(void *), const char *name, size_t stack_words, void *argument, UBaseType_t priority,
                              void *stack, void *buffer) {
  return stack && buffer ? create_task(code, argument, priority, NULL) : NULL;
}

/* A task that is stopped for good must not look as if it waited. */
static void stop_if_asked(void) {
  tasks me = bit_of(self);
  _Bool stops = (suspended | deleted) & me, is_deleted = deleted & me;
  if (stops) __cverify_runs_as = 0;
  leave();
  if (!stops) return;
  if (is_deleted) __cverify_exit_thread();
  __cverify_idle_until(!(suspended & me));
  __cverify_runs_as = me;
  __VERIFIER_atomic_end();
  enter();
  leave();
}

void vTaskDelete(task_handle task) {
  enter();
  deleted |= bit_of(number_of(task));
  stop_if_asked();
}

void vTaskSuspend(task_handle task) {
  enter();
  suspended |= bit_of(number_of(task));
  stop_if_asked();
}

void vTaskResume(task_handle task) {
  enter();
  suspended &= ~bit_of(task->number);
  leave();
}

BaseType_t xTaskResumeFromISR(task_handle task) {
  enter_from_handler();
  tasks resumed = suspended & bit_of(task->number);
  suspended &= ~resumed;
  _Bool is_urgent = most_urgent(ready & ~suspended & ~deleted) & resumed;
  leave();
  return is_urgent;
}

void vTaskDelay(TickType_t ticks) {
  tasks nobody = 0;
  if (ticks == 0) return __cverify_on_yield();
  enter();
  block(&nobody, 1, NULL);
  leave();
}

/* The moment may have passed already. */
BaseType_t xTaskDelayUntil(TickType_t *previous, TickType_t period) {
  _Bool waits = __VERIFIER_nondet_bool();
  *previous += period;
  vTaskDelay(waits);
  return waits;
}

void vTaskDelayUntil(TickType_t *previous, TickType_t period) { xTaskDelayUntil(previous, period); }
TickType_t xTaskGetTickCount(void) { return __VERIFIER_nondet_ulonglong(); }
TickType_t xTaskGetTickCountFromISR(void) { return __VERIFIER_nondet_ulonglong(); }
task_handle xTaskGetCurrentTaskHandle(void) { return self ? &task_table[self] : NULL; }

UBaseType_t uxTaskPriorityGet(task_handle task) {
  enter();
  UBaseType_t priority = task_table[number_of(task)].priority;
  leave();
  return priority;
}

void vTaskPrioritySet(task_handle given, UBaseType_t priority) {
  enter();
  task_handle task = &task_table[number_of(given)];
  if (priority >= configMAX_PRIORITIES) priority = configMAX_PRIORITIES - 1;
  if (task->priority == task->base_priority || priority > task->priority) set_priority(task->number, priority);
  task->base_priority = priority;
  leave();
}

void vTaskSuspendAll(void) {
  enter();
  suspensions++;
  leave();
}

BaseType_t xTaskResumeAll(void) {
  enter();
  __cverify_fail_if(suspensions == 0, "locking", "the scheduler is resumed though it is not suspended");
  if (suspensions) suspensions--;
  if (!suspensions) ready |= woken, woken = 0;
  _Bool switches = !suspensions && has_started && !(most_urgent(ready & ~suspended & ~deleted) & bit_of(self));
  leave();
  return switches;
}

BaseType_t xTaskGetSchedulerState(void) {
  __VERIFIER_atomic_begin();
  BaseType_t state = !has_started ? 1 : suspensions ? 0 : 2;
  __VERIFIER_atomic_end();
  return state;
}

#if configUSE_IDLE_HOOK
void vApplicationIdleHook(void);

static void idle(void *unused) {
  for (;;) vApplicationIdleHook(), __cverify_on_yield();
}
#endif

#if configUSE_TICK_HOOK
void vApplicationTickHook(void), __cverify_begin_handler(int, int, unsigned long long, _Bool);
void __cverify_end_handler(int, int, unsigned long long, _Bool);

static void tick(void *unused, void *also_unused) {
  for (__cverify_runs_as = 0;; __cverify_end_handler(0, 255, 0, 0)) {
    __cverify_optionally();
    __cverify_begin_handler(0, 255, 0, 0);
    vApplicationTickHook();
  }
}
#endif

void xPortSysTickHandler(void) {}

void vTaskStartScheduler(void) {
#if configUSE_IDLE_HOOK
  create_task(idle, NULL, 0, NULL);
#endif
  create_timer_task();
  enter();
#if configUSE_TICK_HOOK
  __cverify_spawn(tick, NULL, NULL);
#endif
  has_started = 1;
  __cverify_ceiling = NO_CEILING;
  __cverify_set_base_priority(0);
  __cverify_set_mask(0);
  __cverify_runs_as = 0;
  leave();
  __cverify_idle_until(has_ended);
  __VERIFIER_atomic_end();
}

void vTaskEndScheduler(void) {
  enter();
  has_ended = 1;
  deleted = TASK_BITS;
  stop_if_asked();
}

