/* Software timers. One task runs their callbacks, each at any moment while its timer is active. */
#if configUSE_TIMERS
enum { MAX_TIMERS = 8, STOP = 3, DELETE = 5, STOP_FROM_HANDLER = 8 };

typedef struct tmrTimerControl {
  unsigned char bit;
  _Bool reloads;
  void *identity;
  void (*callback)(struct tmrTimerControl *);
} *timer_handle;

static struct tmrTimerControl timers[MAX_TIMERS];
/* A timer that is told to stop may expire first, if the task has not had the processor since. */
static unsigned char timer_count, active, stopping;
static tasks timer_task;

static void serve_timers(void *unused) {
  for (;;) {
    enter();
    if (!active) {
      ready &= ~bit_of(self), holder = 0, choose(), __cverify_runs_as = 0;
      __VERIFIER_atomic_end();
      __cverify_idle_until(active != 0);
      ready |= bit_of(self), choose(), __cverify_runs_as = bit_of(self);
      __VERIFIER_atomic_end();
      __VERIFIER_atomic_begin();
    }
    block(&timer_task, 1, NULL);
    unsigned char chosen = __VERIFIER_nondet_bool() | __VERIFIER_nondet_bool() << 1 | __VERIFIER_nondet_bool() << 2;
    timer_handle timer = active >> chosen & 1 ? &timers[chosen] : NULL;
    void (*callback)(timer_handle) = timer ? timer->callback : NULL;
    active &= ~stopping & ~(timer && !timer->reloads ? timer->bit : 0);
    stopping = 0;
    leave();
    if (callback) callback(timer);
  }
}

static void create_timer_task(void) { create_task(serve_timers, NULL, configTIMER_TASK_PRIORITY, NULL); }

timer_handle xTimerCreateStatic(const char *name, TickType_t period, BaseType_t reloads, void *identity,
                                void (*callback)(timer_handle), void *buffer) {
  enter();
  if (timer_count == MAX_TIMERS) __cverify_unsupported("a ninth timer");
  timer_handle timer = &timers[timer_count];
  timer->bit = 1 << timer_count++;
  timer->reloads = reloads;
  timer->identity = identity;
  timer->callback = callback;
  leave();
  return timer;
}

timer_handle xTimerCreate(const char *name, TickType_t period, BaseType_t reloads, void *identity, void (*callback)(timer_handle)) {
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) return NULL;
  return xTimerCreateStatic(name, period, reloads, identity, callback, NULL);
}

/* The queue of commands may be full. */
BaseType_t xTimerGenericCommandFromISR(timer_handle timer, BaseType_t command, TickType_t value, BaseType_t *wants_switch,
                                       TickType_t ticks) {
  if (ticks != portMAX_DELAY && __cverify_guess("whether the timers' queue is full", (char)0)) return pdFAIL;
  enter_from_handler();
  _Bool stops = command == STOP || command == DELETE || command == STOP_FROM_HANDLER;
  _Bool is_prompt = !has_started || (self && task_table[self].priority < configTIMER_TASK_PRIORITY && !is_uninterruptible());
  active = !stops ? active | timer->bit : is_prompt ? active & ~timer->bit : active;
  stopping = stops ? stopping | (timer->bit & active) : stopping & ~timer->bit;
  leave();
  return pdPASS;
}

BaseType_t xTimerGenericCommand(timer_handle timer, BaseType_t command, TickType_t value, BaseType_t *wants_switch, TickType_t ticks) {
  if (command <= DELETE) enter(), leave();
  return xTimerGenericCommandFromISR(timer, command, value, wants_switch, ticks);
}

BaseType_t xTimerGenericCommandFromTask(timer_handle timer, BaseType_t command, TickType_t value, BaseType_t *wants_switch,
                                        TickType_t ticks) {
  return xTimerGenericCommand(timer, command, value, wants_switch, ticks);
}

void *pvTimerGetTimerID(timer_handle timer) {
  __VERIFIER_atomic_begin();
  void *identity = timer->identity;
  __VERIFIER_atomic_end();
  return identity;
}

void vTimerSetTimerID(timer_handle timer, void *identity) {
  enter();
  timer->identity = identity;
  leave();
}
#else
static void create_timer_task(void) {}
#endif
