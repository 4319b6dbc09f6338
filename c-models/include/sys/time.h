#pragma once
#include <bits/types.h>
#include <sys/select.h>
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(struct timeval *, void *);
struct itimerval { struct timeval it_interval, it_value; };
int getitimer(int, struct itimerval *), setitimer(int, const struct itimerval *, struct itimerval *);
#define timerisset(time) ((time)->tv_sec || (time)->tv_usec)
#define timerclear(time) ((time)->tv_sec = (time)->tv_usec = 0)
#define timercmp(a, b, order) \
  ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec order (b)->tv_usec : (a)->tv_sec order (b)->tv_sec)
#define timeradd(a, b, sum) do { \
    (sum)->tv_sec = (a)->tv_sec + (b)->tv_sec, (sum)->tv_usec = (a)->tv_usec + (b)->tv_usec; \
    if ((sum)->tv_usec >= 1000000) (sum)->tv_sec++, (sum)->tv_usec -= 1000000; \
  } while (0)
#define timersub(a, b, rest) do { \
    (rest)->tv_sec = (a)->tv_sec - (b)->tv_sec, (rest)->tv_usec = (a)->tv_usec - (b)->tv_usec; \
    if ((rest)->tv_usec < 0) (rest)->tv_sec--, (rest)->tv_usec += 1000000; \
  } while (0)
#ifdef _GNU_SOURCE
#define TIMEVAL_TO_TIMESPEC(from, to) { (to)->tv_sec = (from)->tv_sec; (to)->tv_nsec = (from)->tv_usec * 1000; }
#define TIMESPEC_TO_TIMEVAL(to, from) { (to)->tv_sec = (from)->tv_sec; (to)->tv_usec = (from)->tv_nsec / 1000; }
#endif

#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2
