/* kernel/irq/manage.c, handle.c and devres.c. Each request gets a thread that may run the handler at any time until the
   line is freed. */
typedef int handler(int, void *);

struct __cverify_line {
  struct __cverify_line *newer;
  unsigned irq;
  void *cookie;
  handler *primary, *threaded;
  /* Without IRQF_ONESHOT, the primary handler can run again while the threaded one, which it has woken, does. */
  _Bool requested, running, woken, thread_running;
  _Bool is_shared;
  unsigned char disabled;
};
typedef struct __cverify_line line;

enum { WAKE_THREAD = 2, IRQF_SHARED = 0x80, IRQF_ONESHOT = 0x2000, IRQF_NO_AUTOEN = 0x80000 };
static line *lines;

struct __cverify_irq_number {
  struct __cverify_irq_number *older;
  unsigned index;
  int number;
};

/* Any positive number, and the same one when it is asked for again (drivers/base/platform.c). */
int __cverify_irq_number(struct device *device, unsigned index) {
  __VERIFIER_atomic_begin();
  struct __cverify_irq_number *known = device->cverify.irqs;
  while (known && known->index != index) known = known->older;
  if (!known) {
    int any = __VERIFIER_nondet_int();
    known = cverify_zeroed(sizeof *known);
    known->older = device->cverify.irqs;
    known->index = index;
    known->number = any > 0 ? any : 32 + (index & 0xffff);
    device->cverify.irqs = known;
  }
  int number = known->number;
  __VERIFIER_atomic_end();
  return number;
}

/* Apart from the above, since the explicit engine proves nothing of numbers that are compared with each other. */
int __cverify_own_irq_number(struct device *device, unsigned index) {
  int number = __cverify_irq_number(device, index);
  _Bool is_taken = 0;
  __VERIFIER_atomic_begin();
  for (struct __cverify_irq_number *other = device->cverify.irqs; other; other = other->older)
    is_taken |= other->index != index && other->number == number;
  __VERIFIER_atomic_end();
  if (is_taken) __cverify_guess("whether two of a device's interrupts are one line", (_Bool)0);
  return number;
}

int __cverify_fixed_irq_number(int number) {
  __cverify_assumption("a platform device's interrupts are numbered from CVERIFY_IRQ up");
  return number;
}

/* Ends an atomic section. Returns whether the threaded handler is due. */
static _Bool run_primary(line *line, void *cookie) {
  line->running = 1;
  __cverify_on_interrupt();
  __cverify_check_loaded();
  if (!line->is_shared && __cverify_is_changing())
    __cverify_guess("whether a device with a line of its own interrupts before it is set up or after it is shut down", (_Bool)0);
  __cverify_enter_interrupt(HARD_INTERRUPT);
  handler *primary = line->primary;
  unsigned irq = line->irq;
  __VERIFIER_atomic_end();
  _Bool wakes_thread = !primary || primary(irq, cookie) & WAKE_THREAD;
  __VERIFIER_atomic_begin();
  __cverify_leave_interrupt();
  return wakes_thread && line->threaded;
}

static void run_threaded(line *line, void *cookie) {
  handler *threaded = line->threaded;
  unsigned irq = line->irq;
  __VERIFIER_atomic_end();
  threaded(irq, cookie);
  __cverify_on_return();
  __VERIFIER_atomic_begin();
}

static void serve_oneshot(void *argument, void *cookie) {
  line *line = argument;
  for (;;) {
    __cverify_optionally();
    __cverify_idle_until(line->requested && !line->disabled);
    if (run_primary(line, cookie)) run_threaded(line, cookie);
    line->running = 0;
    __VERIFIER_atomic_end();
  }
}

static void serve_primary(void *argument, void *cookie) {
  line *line = argument;
  for (;;) {
    __cverify_optionally();
    __cverify_idle_until(line->requested && !line->disabled);
    if (run_primary(line, cookie)) line->woken = 1;
    line->running = 0;
    __VERIFIER_atomic_end();
  }
}

static void serve_threaded(void *argument, void *cookie) {
  line *line = argument;
  for (;;) {
    __cverify_idle_until(line->woken);
    line->woken = 0;
    line->thread_running = 1;
    run_threaded(line, cookie);
    line->thread_running = 0;
    __VERIFIER_atomic_end();
  }
}

/* Null if it fails. */
static line *request(unsigned irq, handler *primary, handler *threaded, unsigned long flags, void *cookie) {
  might_sleep();
  if ((!primary && !threaded) || cverify_maybe()) return 0;
  /* Behind a chip on a slow bus, only the threaded handler is called (handle_nested_irq in kernel/irq/chip.c). */
  if (primary && threaded && cverify_maybe()) {
    __cverify_guess("whether a line is served in the thread of another, without its primary handler", (_Bool)0);
    primary = 0;
  }
  line *line = cverify_zeroed(sizeof *line);
  line->irq = irq;
  line->is_shared = (flags & IRQF_SHARED) != 0;
  __VERIFIER_atomic_begin();
  line->cookie = cookie;
  line->primary = primary;
  line->threaded = threaded;
  line->requested = 1;
  line->disabled = (flags & IRQF_NO_AUTOEN) != 0;
  struct __cverify_line *last = lines;
  while (last && last->newer) last = last->newer;
  if (last) last->newer = line;
  else lines = line;
  __cverify_event_sources++;
  __cverify_on_line_disabled(line->disabled);
  if (primary && threaded && !(flags & IRQF_ONESHOT)) {
    __cverify_spawn(serve_primary, line, cookie);
    __cverify_spawn(serve_threaded, line, cookie);
  } else {
    __cverify_spawn(serve_oneshot, line, cookie);
  }
  __VERIFIER_atomic_end();
  return line;
}

int request_threaded_irq(unsigned irq, handler *primary, handler *threaded, unsigned long flags, const char *name, void *cookie) {
  return request(irq, primary, threaded, flags, cookie) ? 0 : cverify_errno();
}

/* It gives 1 for a line that is served in the thread of another. */
int request_any_context_irq(unsigned irq, handler *primary, unsigned long flags, const char *name, void *cookie) {
  if (cverify_maybe()) return request_threaded_irq(irq, 0, primary, flags, name, cookie) ?: 1;
  return request_threaded_irq(irq, primary, 0, flags, name, cookie);
}

int devm_request_threaded_irq(struct device *device, unsigned irq, handler *primary, handler *threaded, unsigned long flags,
                              const char *name, void *cookie) {
  line *line = request(irq, primary, threaded, flags, cookie);
  if (!line) return cverify_errno();
  struct __cverify_resource *resource = cverify_zeroed(sizeof *resource);
  resource->line = line;
  __cverify_manage(device, resource);
  return 0;
}

int devm_request_any_context_irq(struct device *device, unsigned irq, handler *primary, unsigned long flags, const char *name,
                                 void *cookie) {
  if (cverify_maybe()) return devm_request_threaded_irq(device, irq, 0, primary, flags, name, cookie) ?: 1;
  return devm_request_threaded_irq(device, irq, primary, 0, flags, name, cookie);
}

static void await(line *line) {
  __cverify_atomic_when(!line->running && !line->woken && !line->thread_running);
  __VERIFIER_atomic_end();
}

void __cverify_on_release_line(void *argument) {
  line *line = argument;
  __VERIFIER_atomic_begin();
  __cverify_event_sources -= line->requested;
  __cverify_on_line_disabled(-(line->requested && line->disabled));
  line->requested = 0;
  line->cookie = 0;
  __VERIFIER_atomic_end();
  await(line);
}

void *free_irq(unsigned irq, void *cookie) {
  might_sleep();
  line *found = 0;
  _Bool has_cookie = 0;
  __VERIFIER_atomic_begin();
  for (line *line = lines; line; line = line->newer) {
    has_cookie |= line->requested && line->cookie == cookie;
    if (line->requested && line->cookie == cookie && line->irq == irq) found = line;
  }
  __VERIFIER_atomic_end();
  __cverify_fail_if(!has_cookie, "memory", "free_irq of an interrupt that is not requested with this cookie");
  /* The number may come from a second call of a function whose results the model does not relate. */
  if (has_cookie && !found) __cverify_unsupported("free_irq with another number than was requested");
  if (found) __cverify_on_release_line(found);
  return 0;
}

void devm_free_irq(struct device *device, unsigned irq, void *cookie) { free_irq(irq, cookie); }

void synchronize_irq(unsigned irq) {
  might_sleep();
  for (line *line = __atomic_load_n(&lines, 5); line; line = __atomic_load_n(&line->newer, 5))
    if (__atomic_load_n(&line->irq, 5) == irq) await(line);
}

static void mask(unsigned irq, int change) {
  __VERIFIER_atomic_begin();
  for (line *line = lines; line; line = line->newer) {
    if (line->irq != irq || (change < 0 && !line->disabled)) continue;
    if (line->requested && line->disabled == (change < 0)) __cverify_on_line_disabled(change);
    line->disabled += change;
  }
  __VERIFIER_atomic_end();
}

void enable_irq(unsigned irq) { mask(irq, -1); }
void disable_irq_nosync(unsigned irq) { mask(irq, 1); }

void disable_irq(unsigned irq) {
  disable_irq_nosync(irq);
  synchronize_irq(irq);
}
