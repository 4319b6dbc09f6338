/* A clock reads as any value, and a sleep is no longer than any other step. */
enum { BILLION = 1000000000, LAST_CLOCK = 11, NO_CLOCK = 10, STEADY_CLOCKS = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 9,
       THREAD_CLOCK = 3 };
struct moment { long seconds, fraction; };

static long any_time(unsigned long long most) {
  long value = __VERIFIER_nondet_long();
  __VERIFIER_assume(value >= 0 && value <= most);
  return value;
}

/* Linux counts nanoseconds in a signed number of 64 bits. */
static long any_seconds(void) { return any_time(-1ULL / 2 / BILLION - 1); }

static struct moment any_moment(long fractions_a_second) {
  long fraction = any_time(fractions_a_second - 1);
  return (struct moment){any_seconds(), fraction};
}

static void store(long *to, struct moment now) {
  to[0] = now.seconds;
  to[1] = now.fraction;
}

/* With no branch and no assumption, so that it is sliced away where no time matters. */
static struct moment not_before(struct moment *last, struct moment now) {
  __VERIFIER_atomic_begin();
  _Bool is_later = (now.seconds > last->seconds) | ((now.seconds == last->seconds) & (now.fraction > last->fraction));
  now.seconds = last->seconds = is_later ? now.seconds : last->seconds;
  now.fraction = last->fraction = is_later ? now.fraction : last->fraction;
  __VERIFIER_atomic_end();
  return now;
}

long time(long *result) {
  long now = any_seconds();
  if (result) *result = now;
  return now;
}

/* With 32 bits it wraps round within the hour. */
long clock(void) {
  static struct moment last;
  if (sizeof(long) == 4) return __VERIFIER_nondet_long();
  return not_before(&last, (struct moment){any_time(-1ULL / 2 / 1000), 0}).seconds;
}

/* A negative number names the clock of another process, or a device. */
static _Bool is_refused(int clock) {
  if (clock < 0) return __cverify_fails();
  if (clock <= LAST_CLOCK && clock != NO_CLOCK) return 0;
  __cverify_errno = EINVAL;
  return 1;
}

int clock_gettime(int clock, void *to) {
  static struct moment last[LAST_CLOCK + 1];
  static __thread struct moment own;
  if (is_refused(clock)) return -1;
  struct moment now = any_moment(BILLION);
  if (clock == THREAD_CLOCK) now = not_before(&own, now);
  else if (clock >= 0 && STEADY_CLOCKS >> clock & 1) now = not_before(&last[clock], now);
  store(to, now);
  return 0;
}

int clock_getres(int clock, void *to) {
  if (is_refused(clock)) return -1;
  if (to) store(to, (struct moment){0, 1 + any_time(BILLION / 100 - 1)});
  return 0;
}

int timespec_get(void *now, int base) {
  if (base != 1) return 0;
  store(now, any_moment(BILLION));
  return base;
}

int gettimeofday(void *now, void *zone) {
  if (now) store(now, any_moment(1000000));
  if (zone) __cverify_havoc(zone, 2 * sizeof(int));
  return 0;
}

int nanosleep(const void *duration, void *remaining) {
  const long *parts = duration;
  __cverify_on_cancellation_point();
  __cverify_output_bytes(parts, 2 * sizeof *parts);
  _Bool is_valid = (parts[0] >= 0) & ((unsigned long)parts[1] < BILLION);
  __cverify_errno = is_valid ? __cverify_errno : EINVAL;
  return is_valid - 1;
}

unsigned sleep(unsigned seconds) { return __cverify_on_cancellation_point(), 0; }
int usleep(unsigned microseconds) { return __cverify_on_cancellation_point(), 0; }
int thrd_sleep(const void *duration, void *remaining) { return 2 * nanosleep(duration, remaining); }
int sched_yield(void) { return 0; }
int pthread_yield(void) { return 0; }
void thrd_yield(void) {}
double difftime(long later, long earlier) { return (long double)later - (long double)earlier; }
