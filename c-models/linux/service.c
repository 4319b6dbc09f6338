/* A registration: the state between the threads that call its callbacks and whoever ends it. The generated environment
   has the calls themselves. */
struct __cverify_service {
  struct __cverify_service *newer;
  /* The objects by which an unregistering call can name it. */
  const void *first, *second, *third;
  _Bool withdrawn, waits;
  /* The threads that are still there, and those among them that may still make a call. */
  unsigned char threads, callers;
  unsigned char running;
  _Bool serial_running, alone_running, paired_running;
  /* A bit for each pair, such as open and close, that is in force. */
  unsigned open;
};
typedef struct __cverify_service service;

/* Those of the module's init and exit, and all others. The oldest come first, so that what a thread has registered can be
   found whatever others add. */
static service *of_module, *of_others;
static __thread service *serving;
static _Bool is_asleep;

static void append(service **list, service *new) {
  service *last = *list;
  while (last && last->newer) last = last->newer;
  if (last) last->newer = new;
  else *list = new;
}

service *__cverify_new_service(const void *first, const void *second, const void *third) {
  service *new = cverify_zeroed(sizeof *new);
  if (!first) return new;
  __VERIFIER_atomic_begin();
  new->first = first;
  new->second = second;
  new->third = third;
  if (__cverify_thread() == 0) append(&of_module, new);
  else append(&of_others, new);
  __VERIFIER_atomic_end();
  return new;
}

void __cverify_start_service(service *service, unsigned callers, _Bool waits) {
  __VERIFIER_atomic_begin();
  service->threads = service->callers = callers;
  service->waits = waits;
  __VERIFIER_atomic_end();
}

_Bool __cverify_next_call(service *service, _Bool is_known) {
  serving = service;
  __cverify_idle_until_or_spuriously(service->withdrawn);
  _Bool is_live = !service->withdrawn && (is_known || !__cverify_is_gone());
  if (is_live) __cverify_check_loaded();
  __VERIFIER_atomic_end();
  return is_live;
}

/* User space is frozen first, and a consumer in the kernel is most often suspended before its supplier. */
static void guess_use_in_sleep(void) { __cverify_guess("whether the device is in use while the system sleeps", (_Bool)0); }

static _Bool is_another_running(service *list) {
  _Bool is_running = 0;
  for (service *other = list; other; other = other->newer) is_running |= other != serving && other->running;
  return is_running;
}

void __cverify_set_asleep(_Bool asleep) {
  __VERIFIER_atomic_begin();
  is_asleep = asleep;
  _Bool is_in_use = asleep && (is_another_running(of_module) || is_another_running(of_others));
  __VERIFIER_atomic_end();
  if (is_in_use) guess_use_in_sleep();
}

static void *lock_of(service *service, int exclusion) { return exclusion == PAIRED ? (void *)&service->paired_running : service; }

void __cverify_begin_call(service *service, int exclusion, int context) {
  __cverify_atomic_when(!service->alone_running && !(exclusion == SERIAL && service->serial_running) &&
                        !(exclusion == ALONE && service->running) && !(exclusion == PAIRED && service->paired_running));
  service->running++;
  if (is_asleep && context == PROCESS) guess_use_in_sleep();
  if (exclusion == SERIAL) service->serial_running = 1;
  if (exclusion == ALONE) service->alone_running = 1;
  if (exclusion == PAIRED) service->paired_running = 1;
  if (exclusion != CONCURRENT) __cverify_acquired(lock_of(service, exclusion), 1);
  if (context == SOFTIRQ || context == INTERRUPT) __cverify_enter_interrupt(context);
  __VERIFIER_atomic_end();
  if (context == ATOMIC) __cverify_preemption_off++;
}

void __cverify_end_call(service *service, int exclusion, int context) {
  if (context == ATOMIC) __cverify_preemption_off--;
  __cverify_on_return();
  if (context == SOFTIRQ || context == INTERRUPT) __cverify_on_locks_changing();
  __VERIFIER_atomic_begin();
  if (context == SOFTIRQ || context == INTERRUPT) __cverify_leave_interrupt();
  service->running--;
  if (exclusion == SERIAL) service->serial_running = 0;
  if (exclusion == ALONE) service->alone_running = 0;
  if (exclusion == PAIRED) service->paired_running = 0;
  if (exclusion != CONCURRENT) __cverify_released(lock_of(service, exclusion));
  __VERIFIER_atomic_end();
}

_Bool __cverify_is_open(service *service, int pair) { return __atomic_load_n(&service->open, 5) >> pair & 1; }

/* Returns whether it was in force. */
_Bool __cverify_set_open(service *service, int pair, _Bool is_open) {
  __VERIFIER_atomic_begin();
  _Bool was_open = service->open >> pair & 1;
  service->open = (service->open & ~(1u << pair)) | (unsigned)is_open << pair;
  __VERIFIER_atomic_end();
  return was_open;
}

_Bool __cverify_is_last_caller(service *service) { return __atomic_sub_fetch(&service->callers, 1, 5) == 0; }

/* The record of the registration's arguments goes with the last thread, so that it hides no leak. */
void __cverify_leave_service(service *service, void *record) {
  __VERIFIER_atomic_begin();
  if (--service->threads == 0) __cverify_free(record);
  __VERIFIER_atomic_end();
}

void __cverify_withdraw(service *service) {
  __VERIFIER_atomic_begin();
  service->withdrawn = 1;
  service->first = service->second = service->third = 0;
  __VERIFIER_atomic_end();
  __cverify_atomic_when(service->threads == 0 || !service->waits);
  __VERIFIER_atomic_end();
}

void __cverify_on_release_service(service *service) { __cverify_withdraw(service); }

static void withdraw_named(service **list, const void *key) {
  for (service *service = __atomic_load_n(list, 5); service; service = __atomic_load_n(&service->newer, 5)) {
    __VERIFIER_atomic_begin();
    _Bool is_named = service->first == key || service->second == key || service->third == key;
    __VERIFIER_atomic_end();
    /* A callback that names its own registration frees something else, as pinctrl_gpio_free does. */
    if (is_named && service != serving) __cverify_withdraw(service);
  }
}

void __cverify_unregister(const void *key) {
  if (!key) return;
  withdraw_named(&of_module, key);
  withdraw_named(&of_others, key);
}
