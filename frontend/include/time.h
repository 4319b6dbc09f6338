#pragma once
#include <bits/types.h>
#define CLOCKS_PER_SEC ((clock_t)1000000)
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define CLOCK_REALTIME_COARSE 5
#define CLOCK_MONOTONIC_COARSE 6
#define CLOCK_BOOTTIME 7
#define TIMER_ABSTIME 1
#define TIME_UTC 1
typedef void *timer_t;
struct itimerspec { struct timespec it_interval, it_value; };
extern char *tzname[2];
extern long timezone;
extern int daylight;
struct tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
  long tm_gmtoff;
  const char *tm_zone;
};
time_t time(time_t *), mktime(struct tm *);
clock_t clock(void);
double difftime(time_t, time_t);
int clock_gettime(clockid_t, struct timespec *), timespec_get(struct timespec *, int);
int clock_getres(clockid_t, struct timespec *);
void tzset(void);
int nanosleep(const struct timespec *, struct timespec *);
struct tm *localtime(const time_t *), *gmtime(const time_t *);
struct tm *localtime_r(const time_t *, struct tm *), *gmtime_r(const time_t *, struct tm *);
char *ctime_r(const time_t *, char *), *asctime_r(const struct tm *, char *);
char *ctime(const time_t *), *asctime(const struct tm *);
size_t strftime(char *, size_t, const char *, const struct tm *);
