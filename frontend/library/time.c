/* Time is not modelled: a clock reads as any value, and a sleep is no longer than any other step. */
static long any_time(void) {
  long value = __VERIFIER_nondet_long();
  __VERIFIER_assume(value >= 0);
  return value;
}

static void read_clock(long *seconds_and_fraction, long fractions_a_second) {
  long fraction = any_time();
  __VERIFIER_assume(fraction < fractions_a_second);
  seconds_and_fraction[0] = any_time();
  seconds_and_fraction[1] = fraction;
}

long time(long *result) {
  long now = any_time();
  if (result) *result = now;
  return now;
}

long clock(void) { return any_time(); }

int clock_gettime(int clock, void *now) {
  read_clock(now, 1000000000);
  return 0;
}

int timespec_get(void *now, int base) {
  read_clock(now, 1000000000);
  return base;
}

int gettimeofday(void *now, void *zone) {
  if (now) read_clock(now, 1000000);
  return 0;
}

unsigned sleep(unsigned seconds) { return 0; }
int usleep(unsigned microseconds) { return 0; }
int nanosleep(const void *duration, void *remaining) { return 0; }
int thrd_sleep(const void *duration, void *remaining) { return 0; }
int sched_yield(void) { return 0; }
int pthread_yield(void) { return 0; }
void thrd_yield(void) {}
