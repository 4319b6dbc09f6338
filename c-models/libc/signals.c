/* A handler runs when its signal is raised, and at any time when another process sends it. That second way is a thread
   for each handler: in a program with no other threads a run of it is one step, as it is for the code below it. */
enum { LAST_SIGNAL = 64, ABORT = 6, KILL = 9, STOP = 19, EINTR = 4 };
enum { WITH_INFORMATION = 4, NOT_DEFERRED = 0x40000000, ONCE = 31 };
typedef unsigned long long set;
typedef void (*handler)(int);

struct action { handler function; unsigned long mask[128 / sizeof(long)]; int flags; void (*restorer)(void); };
struct information { int number, error, code, rest[29]; };

set __cverify_signals_in(const void *);
int sigemptyset(void *), getpid(void);
void abort(void);

static handler handlers[LAST_SIGNAL + 1];
static set masks[LAST_SIGNAL + 1], ignored, with_information, not_deferred, once, listened_for;
/* The first thread's mask, and whether a handler has run since a thread began to wait for one. */
static set first_blocked;
static _Bool has_handled;
static __thread set pending;

static set bit(int number) { return 1ULL << (number - 1); }
static set with(set signals, int number, _Bool is_in) { return is_in ? signals | bit(number) : signals & ~bit(number); }

/* Called in an atomic section, which it ends unless the handler `is_atomic`. */
static void handle(int number, _Bool is_atomic) {
  handler function = handlers[number];
  set before = __cverify_blocked_signals;
  _Bool is_informed = with_information & bit(number), is_first = __cverify_thread() == 0;
  __cverify_blocked_signals |= masks[number] | (bit(number) & ~not_deferred);
  if (is_first) first_blocked = __cverify_blocked_signals;
  if (once & bit(number)) handlers[number] = 0;
  has_handled = 1;
  if (!is_atomic) __VERIFIER_atomic_end();
  if (is_informed) {
    struct information information;
    __cverify_havoc(&information, sizeof information);
    information.number = number;
    ((void (*)(int, void *, void *))function)(number, &information, &information);
  } else {
    function(number);
  }
  if (!is_atomic) __VERIFIER_atomic_begin();
  __cverify_blocked_signals = before;
  if (is_first) first_blocked = before;
  __VERIFIER_atomic_end();
}

static void listen(void *signal, void *unused) {
  int number = (long)signal;
  _Bool has_threads = 0;
  __cverify_on_threads(&has_threads);
  for (;;) {
    __cverify_optionally();
    __cverify_idle_until(handlers[number] && (has_threads || !(first_blocked >> (number - 1) & 1)));
    /* Other threads may have blocked it too. */
    if (has_threads && (first_blocked & bit(number))) __VERIFIER_assume(__cverify_guess("a signal that is blocked", (_Bool)0));
    handle(number, !has_threads);
  }
}

static void deliver(int number) {
  /* SIGCHLD, SIGCONT, those that stop the process for a while, SIGURG and SIGWINCH. */
  set harmless = 0x7fULL << 16 | bit(28);
  __VERIFIER_atomic_begin();
  if (handlers[number]) return handle(number, 0);
  _Bool goes_on = (ignored | harmless) & bit(number);
  __VERIFIER_atomic_end();
  if (goes_on) return;
  if (number == ABORT) abort();
  __cverify_exit();
}

void __cverify_on_signal_mask(void) {
  __VERIFIER_atomic_begin();
  if (__cverify_thread() == 0) first_blocked = __cverify_blocked_signals;
  __VERIFIER_atomic_end();
  while (pending & ~__cverify_blocked_signals) {
    int number = __builtin_ctzll(pending & ~__cverify_blocked_signals) + 1;
    pending &= ~bit(number);
    deliver(number);
  }
}

int raise(int number) {
  if (number < 0 || number > LAST_SIGNAL) return __cverify_errno = EINVAL, -1;
  if (number == 0) return 0;
  if (__cverify_blocked_signals & bit(number)) pending |= bit(number);
  else deliver(number);
  return 0;
}

int kill(int process, int number) { return process == 0 || process == getpid() ? raise(number) : __cverify_fails() ? -1 : 0; }

int pthread_kill(unsigned long thread, int number) {
  if (thread == __cverify_thread() + 1 || number <= 0 || number > LAST_SIGNAL) return raise(number) ? EINVAL : 0;
  __VERIFIER_atomic_begin();
  _Bool is_harmless = handlers[number] || (ignored & bit(number));
  __VERIFIER_atomic_end();
  if (!is_harmless) __cverify_unsupported("a signal without a handler for another thread");
  return 0;
}

/* Called in an atomic section. Gives the earlier handler. */
static handler install(int number, handler function, set mask, unsigned flags) {
  /* SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS come from what the program itself does. */
  set faults = 0x1fULL << 3 | bit(11) | bit(31);
  handler earlier = ignored & bit(number) ? (handler)1 : handlers[number];
  _Bool is_function = function != 0 && function != (handler)1;
  handlers[number] = is_function ? function : 0;
  masks[number] = mask;
  ignored = with(ignored, number, function == (handler)1);
  with_information = with(with_information, number, flags & WITH_INFORMATION);
  not_deferred = with(not_deferred, number, flags & NOT_DEFERRED);
  once = with(once, number, flags >> ONCE);
  if (is_function && !((listened_for | faults) & bit(number))) {
    listened_for |= bit(number);
    __cverify_spawn(listen, (void *)(long)number, 0);
  }
  return earlier;
}

static _Bool is_catchable(int number) { return number >= 1 && number <= LAST_SIGNAL && number != KILL && number != STOP; }

handler signal(int number, handler function) {
  if (!is_catchable(number)) return __cverify_errno = EINVAL, (handler)-1;
  __VERIFIER_atomic_begin();
  handler earlier = install(number, function, 0, 0);
  __VERIFIER_atomic_end();
  return earlier;
}

int sigaction(int number, const struct action *action, struct action *old) {
  if (!is_catchable(number)) return __cverify_errno = EINVAL, -1;
  set mask = action ? __cverify_signals_in(action->mask) : 0;
  handler function = action ? action->function : 0;
  unsigned flags = action ? action->flags : 0;
  __VERIFIER_atomic_begin();
  if (old) {
    sigemptyset(old->mask);
    old->mask[0] = masks[number];
    old->function = ignored & bit(number) ? (handler)1 : handlers[number];
    old->flags = (with_information & bit(number) ? WITH_INFORMATION : 0) | (not_deferred & bit(number) ? NOT_DEFERRED : 0) |
                 (once & bit(number) ? 1UL << ONCE : 0);
  }
  if (action) install(number, function, mask, flags);
  __VERIFIER_atomic_end();
  return 0;
}

static int wait_with(set mask) {
  set before = __cverify_blocked_signals;
  __cverify_on_cancellation_point();
  __VERIFIER_atomic_begin();
  has_handled = 0;
  __VERIFIER_atomic_end();
  __cverify_blocked_signals = mask;
  __cverify_on_signal_mask();
  __cverify_idle_until(has_handled || (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation));
  __VERIFIER_atomic_end();
  __cverify_on_cancellation_point();
  __cverify_blocked_signals = before;
  __cverify_on_signal_mask();
  return __cverify_errno = EINTR, -1;
}

int pause(void) { return wait_with(__cverify_blocked_signals); }
int sigsuspend(const void *mask) { return wait_with(__cverify_signals_in(mask)); }

int sigwait(const void *wanted, int *number) {
  set signals = __cverify_signals_in(wanted);
  __cverify_on_cancellation_point();
  if (!(pending & signals)) __cverify_optionally();
  int chosen = __VERIFIER_nondet_uchar();
  __VERIFIER_assume(chosen >= 1 && chosen <= LAST_SIGNAL && (signals & bit(chosen)));
  pending &= ~bit(chosen);
  *number = chosen;
  return 0;
}
