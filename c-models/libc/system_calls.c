/* syscall, for the two calls that the C library has no function for. The numbers are x86's. */
enum { WAIT = 0, WAKE = 1, WAIT_BITSET = 9, WAKE_BITSET = 10, COMMAND = 0x7f, EINTR = 4, SLEEPERS = 4 };

/* The word that each sleeper sleeps on, until it is woken. A bit of `taken` stays set until that sleeper has left. */
static const int *words[SLEEPERS];
static unsigned char taken;

static long fail(int error) { return __cverify_errno = error, -1; }

static long wait(const int *word, int expected, _Bool is_timed) {
  __VERIFIER_atomic_begin();
  _Bool sleeps = *word == expected;
  unsigned slot = !(taken & 1) ? 0 : !(taken & 2) ? 1 : !(taken & 4) ? 2 : 3;
  if (sleeps && taken >> slot & 1) __cverify_unsupported("a fifth thread that sleeps on a futex");
  if (sleeps) words[slot] = word, taken |= 1 << slot;
  __VERIFIER_atomic_end();
  if (!sleeps) return fail(EAGAIN);
  __cverify_atomic_when_or_spuriously(is_timed || !words[slot]);
  _Bool was_woken = !words[slot];
  words[slot] = 0;
  taken &= ~(1 << slot);
  __VERIFIER_atomic_end();
  return was_woken || __VERIFIER_nondet_bool() ? 0 : fail(is_timed && __VERIFIER_nondet_bool() ? ETIMEDOUT : EINTR);
}

static int count(unsigned slots) { return (slots & 1) + (slots >> 1 & 1) + (slots >> 2 & 1) + (slots >> 3); }

/* Wakes any `most` of the sleepers. */
static long wake(const int *word, int most) {
  __VERIFIER_atomic_begin();
  unsigned sleeping = (words[0] == word) | (words[1] == word) << 1 | (words[2] == word) << 2 | (words[3] == word) << 3;
  unsigned woken = sleeping;
  if (most < 1) most = 1;
  if (count(sleeping) > most) {
    woken &= __VERIFIER_nondet_bool() | __VERIFIER_nondet_bool() << 1 | __VERIFIER_nondet_bool() << 2 | __VERIFIER_nondet_bool() << 3;
    __VERIFIER_assume(count(woken) == most);
  }
  words[0] = woken & 1 ? 0 : words[0];
  words[1] = woken & 2 ? 0 : words[1];
  words[2] = woken & 4 ? 0 : words[2];
  words[3] = woken & 8 ? 0 : words[3];
  __VERIFIER_atomic_end();
  return count(woken);
}

long __cverify_system_call(long number, const int *word, int operation, int value, const void *timeout, void *other, int bits) {
  if (number == (sizeof(long) == 8 ? 186 : 224)) return __cverify_guess("the number of a thread", 0);
  if (number != (sizeof(long) == 8 ? 202 : 240)) __cverify_unsupported("a raw system call other than futex and gettid");
  int command = operation & COMMAND;
  if (command == WAIT || (command == WAIT_BITSET && bits == -1)) return wait(word, value, timeout != 0);
  if (command == WAKE || (command == WAKE_BITSET && bits == -1)) return wake(word, value);
  __cverify_unsupported("a futex operation other than wait and wake");
  return -1;
}

long syscall(long number, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, number);
  if (number != (sizeof(long) == 8 ? 202 : 240)) return __cverify_system_call(number, 0, 0, 0, 0, 0, 0);
  const int *word = __builtin_va_arg(list, const int *);
  int operation = __builtin_va_arg(list, int), value = __builtin_va_arg(list, int);
  const void *timeout = (operation & COMMAND) == WAIT ? __builtin_va_arg(list, void *) : 0;
  return __cverify_system_call(number, word, operation, value, timeout, 0, 0);
}
