/* Linux has 64 signals, of which glibc keeps two for itself. */
enum { LAST_SIGNAL = 64, FIRST_KEPT = 32, SET_BYTES = 128, BLOCK = 0, SET_MASK = 2 };
typedef unsigned long word;
enum { BITS = 8 * sizeof(word) };

static unsigned long long members(const word *set) { return BITS == 64 ? set[0] : set[0] | (unsigned long long)set[1] << 32; }

static int store(word *set, unsigned long long signals) {
  set[0] = signals;
  if (BITS == 32) set[1] = signals >> 32;
  return 0;
}

static unsigned long long bit(int signal) { return 1ULL << (signal - 1); }
static unsigned long long all(void) { return ~(bit(FIRST_KEPT) | bit(FIRST_KEPT + 1)); }
static _Bool exists(int signal) { return signal >= 1 && signal <= LAST_SIGNAL; }
static _Bool is_usable(int signal) { return exists(signal) && (all() & bit(signal)); }
static int refuse(void) { return __cverify_errno = EINVAL, -1; }

int sigemptyset(void *set) { return __cverify_fill(set, 0, SET_BYTES), 0; }
int sigfillset(void *set) { return sigemptyset(set), store(set, all()); }
int sigaddset(void *set, int signal) { return is_usable(signal) ? store(set, members(set) | bit(signal)) : refuse(); }
int sigdelset(void *set, int signal) { return is_usable(signal) ? store(set, members(set) & ~bit(signal)) : refuse(); }
int sigismember(const void *set, int signal) { return exists(signal) ? (members(set) & bit(signal)) != 0 : refuse(); }
int sigpending(void *set) { return sigemptyset(set), store(set, __cverify_guess("the pending signals", 0ULL)); }

unsigned long long __cverify_signals_in(const void *set) { return members(set); }

int pthread_sigmask(int how, const void *set, void *old) {
  enum { KILL = 9, STOP = 19 };
  if (set && (how < BLOCK || how > SET_MASK)) return EINVAL;
  unsigned long long before = __cverify_blocked_signals, given = set ? members(set) & ~(bit(KILL) | bit(STOP)) : 0;
  if (old) sigemptyset(old), store(old, before);
  if (!set) return 0;
  __cverify_output_value(given);
  __cverify_blocked_signals = how == BLOCK ? before | given : how == SET_MASK ? given : before & ~given;
  __cverify_on_signal_mask();
  return 0;
}

int sigprocmask(int how, const void *set, void *old) { return pthread_sigmask(how, set, old) ? refuse() : 0; }
unsigned alarm(unsigned seconds) { return __cverify_guess("the time left of an alarm", 0u); }

int getitimer(int which, void *to) {
  long *parts = to;
  if (which < 0 || which > 2) return refuse();
  for (int i = 0; i < 4; i++) parts[i] = __cverify_guess("the time left of a timer", 0UL) >> 1;
  return 0;
}
