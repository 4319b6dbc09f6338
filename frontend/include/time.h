#pragma once
#include <bits/types.h>
#define CLOCKS_PER_SEC ((clock_t)1000000)
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define TIME_UTC 1
struct tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
  long tm_gmtoff;
  const char *tm_zone;
};
time_t time(time_t *), mktime(struct tm *);
clock_t clock(void);
double difftime(time_t, time_t);
int clock_gettime(clockid_t, struct timespec *), timespec_get(struct timespec *, int);
int nanosleep(const struct timespec *, struct timespec *);
struct tm *localtime(const time_t *), *gmtime(const time_t *);
char *ctime(const time_t *), *asctime(const struct tm *);
size_t strftime(char *, size_t, const char *, const struct tm *);
