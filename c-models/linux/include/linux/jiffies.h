#pragma once
/* Time is not modelled: the clock reads as any value, and a delay is no longer than any other step. */
#include <linux/kernel.h>
#define HZ 250
#define MSEC_PER_SEC 1000L
#define USEC_PER_SEC 1000000L
#define NSEC_PER_SEC 1000000000L
#define MAX_SCHEDULE_TIMEOUT LONG_MAX
#define jiffies __VERIFIER_nondet_ulong()
#define ktime_get() __VERIFIER_nondet_longlong()
#define ktime_get_ns() ((u64)ktime_get())
#define time_after(a, b) ((long)((b) - (a)) < 0)
#define time_after_eq(a, b) ((long)((a) - (b)) >= 0)
#define time_before(a, b) time_after(b, a)
#define time_before_eq(a, b) time_after_eq(b, a)
static inline unsigned long msecs_to_jiffies(unsigned long time) { return DIV_ROUND_UP(time, MSEC_PER_SEC / HZ); }
static inline unsigned long usecs_to_jiffies(unsigned long time) { return DIV_ROUND_UP(time, USEC_PER_SEC / HZ); }
static inline unsigned jiffies_to_msecs(unsigned long time) { return time * (MSEC_PER_SEC / HZ); }
