/* Each request gets a thread that may run the handler at any time until the line is freed. */
struct line {
  unsigned irq;
  void *cookie;
  irq_handler_t handler, thread_function;
  _Bool requested, running;
  unsigned char disabled;
};
enum { MAX_LINES = 4, IRQF_ONESHOT = 0x2000, IRQF_NO_AUTOEN = 0x80000 };
static struct line lines[MAX_LINES];
static unsigned lines_used;

static void serve_line(void *argument, void *cookie) {
  struct line *line = argument;
  for (;;) {
    __cverify_optionally();
    __cverify_idle_until(line->requested && !line->disabled);
    line->running = 1;
    __cverify_check_loaded();
    __cverify_enter_interrupt(HARD_INTERRUPT);
    irq_handler_t handler = line->handler, thread_function = line->thread_function;
    unsigned irq = line->irq;
    __VERIFIER_atomic_end();
    _Bool wakes_thread = !handler || handler(irq, cookie) == IRQ_WAKE_THREAD;
    __VERIFIER_atomic_begin();
    __cverify_leave_interrupt();
    line->running = thread_function && wakes_thread;
    __VERIFIER_atomic_end();
    if (!thread_function || !wakes_thread) continue;
    thread_function(irq, cookie);
    __cverify_on_return();
    __atomic_store_n(&line->running, 0, 5);
  }
}

int request_threaded_irq(unsigned irq, irq_handler_t handler, irq_handler_t thread_function, unsigned long flags,
                         const char *name, void *cookie) {
  might_sleep();
  if (thread_function && handler && !(flags & IRQF_ONESHOT))
    __cverify_unsupported("a threaded interrupt without IRQF_ONESHOT");
  if (__VERIFIER_nondet_bool()) return -EBUSY;
  __VERIFIER_atomic_begin();
  if (lines_used == MAX_LINES) __cverify_unsupported("requesting more than 4 interrupts");
  struct line *line = &lines[lines_used++];
  line->irq = irq;
  line->cookie = cookie;
  line->handler = handler;
  line->thread_function = thread_function;
  line->requested = 1;
  line->disabled = (flags & IRQF_NO_AUTOEN) != 0;
  __cverify_spawn(serve_line, line, cookie);
  __VERIFIER_atomic_end();
  return 0;
}

void free_irq(unsigned irq, void *cookie) {
  might_sleep();
  struct line *line = 0;
  __VERIFIER_atomic_begin();
  for (unsigned i = 0; i < lines_used; i++)
    if (lines[i].requested && lines[i].irq == irq && lines[i].cookie == cookie) line = &lines[i];
  __cverify_fail_if(!line, "memory", "free_irq of an interrupt that is not requested with this cookie");
  if (line) line->requested = 0;
  __VERIFIER_atomic_end();
  if (!line) return;
  __cverify_atomic_when(!line->running);
  line->cookie = 0;
  __VERIFIER_atomic_end();
}

void synchronize_irq(unsigned irq) {
  might_sleep();
  unsigned count = __atomic_load_n(&lines_used, 5);
  for (unsigned i = 0; i < count; i++) {
    __cverify_atomic_when(lines[i].irq != irq || !lines[i].running);
    __VERIFIER_atomic_end();
  }
}

void __cverify_mask_irq(unsigned irq, int change) {
  __VERIFIER_atomic_begin();
  _Bool known = 0;
  for (unsigned i = 0; i < lines_used; i++) {
    if (lines[i].irq != irq) continue;
    known = 1;
    if (change > 0 || lines[i].disabled > 0) lines[i].disabled += change;
  }
  if (!known) __cverify_unsupported("masking an interrupt that request_irq did not set up");
  __VERIFIER_atomic_end();
}
