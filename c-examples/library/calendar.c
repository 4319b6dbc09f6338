/* Dates are computed, in any time zone. */
#include <assert.h>
#include <string.h>
#include <time.h>

int main(void) {
  time_t leap_day = 951827696, before_1970 = -1;
  struct tm parts;
  char text[40];
#if CASE == 1
  assert(strcmp(asctime(gmtime(&leap_day)), "Tue Feb 29 12:34:56 2000\n") == 0);
  gmtime_r(&before_1970, &parts);
  assert(parts.tm_year == 69 && parts.tm_yday == 364 && parts.tm_wday == 3 && parts.tm_sec == 59);
  parts.tm_mon += 14;
  assert(timegm(&parts) == 36892799 && parts.tm_mon == 2 && parts.tm_mday == 3);
#elif CASE == 2
  gmtime_r(&leap_day, &parts);
  assert(strftime(text, sizeof text, "%F %T %j %B", &parts) == 32 && strcmp(text, "2000-02-29 12:34:56 060 February") == 0);
  assert(strftime(text, 4, "%Y", &parts) == 0);
#elif CASE == 3
  time_t now = time(0);
  struct tm *local = localtime(&now);
  assert(local->tm_mon >= 0 && local->tm_mon < 12 && local->tm_hour < 24);
#elif CASE == 4
  assert(localtime(&leap_day)->tm_hour == 12);
#elif CASE == 5
  struct tm *first = gmtime(&leap_day);
  gmtime(&before_1970);
  assert(first->tm_year == 100);
#else
  struct timespec start, end;
  clock_gettime(CLOCK, &start);
  clock_gettime(CLOCK, &end);
  assert(end.tv_sec >= start.tv_sec);
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert,memory -DCASE=1 --data-model ilp32 => holds
// cverify --check assert,memory -DCASE=2 => holds
// cverify --check assert,memory -DCASE=3 => holds
// cverify --check assert -DCASE=4 => violated
// cverify --check assert -DCASE=5 => violated
// cverify --check assert -DCASE=6 -DCLOCK=CLOCK_MONOTONIC => holds
// cverify --check assert -DCASE=6 -DCLOCK=CLOCK_REALTIME => violated
