#pragma once
#include <linux/jiffies.h>
static inline void ndelay(unsigned long time) {}
static inline void udelay(unsigned long time) {}
static inline void mdelay(unsigned long time) {}
static inline void msleep(unsigned time) { might_sleep(); }
static inline void ssleep(unsigned time) { might_sleep(); }
static inline void fsleep(unsigned long time) { __cverify_might_sleep_if(time > 10); }
static inline void usleep_range(unsigned long least, unsigned long most) { might_sleep(); }

unsigned long msleep_interruptible(unsigned time);
