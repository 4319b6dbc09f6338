/* The Gregorian calendar (C11 7.27.2, 7.27.3). The time zone is an input. */
struct tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
  long tm_gmtoff;
  const char *tm_zone;
};

/* Days count from the first of March of the year 0, so that a leap day is the last of its year. */
enum { HOUR = 3600, DAY = 24 * HOUR, DAYS_TO_1970 = 719468, DAYS_IN_400_YEARS = 146097, COMPUTED_BITS = 39 };
static const long long START_OF_1000 = -30610224000, START_OF_10000 = 253402300800;

/* Changes nothing, but shows the range without a proof about division. */
static unsigned at_most(unsigned most, unsigned value) { return value < most ? value : most; }

static _Bool is_leap(unsigned year) { return (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0)); }
static unsigned days_before_year(unsigned year) { return 365 * year + year / 4 - year / 100 + year / 400; }
static unsigned days_before_month(unsigned from_march) { return (153 * from_march + 2) / 5; }

static struct tm *split(long long time, struct tm *to) {
  unsigned long long seconds = time + (long long)DAYS_TO_1970 * DAY;
  unsigned other_years = 0;
  if (seconds >> COMPUTED_BITS) {
    /* Near here the year stops fitting in an int. */
    _Bool is_far = time > 67767976233532799 || time < -67768040609740800;
    if (is_far && __cverify_guess("whether a year fits in an int", (char)0)) return __cverify_errno = EOVERFLOW, (struct tm *)0;
    seconds = __cverify_guess("a date before the year 0 or after 17000", 0ULL) >> (64 - COMPUTED_BITS);
    other_years = __cverify_guess("a date before the year 0 or after 17000", 0u);
  }
  /* A day is 675 times 128 seconds, which keeps the division within 32 bits. */
  unsigned days = (unsigned)(seconds >> 7) / 675, clock = (unsigned)seconds - days * DAY, in_cycle = days % DAYS_IN_400_YEARS;
  unsigned years = (in_cycle - in_cycle / 1460 + in_cycle / 36524 - in_cycle / 146096) / 365;
  unsigned day = in_cycle - days_before_year(years), month = (5 * day + 2) / 153;
  _Bool is_early = month >= 10;
  to->tm_sec = at_most(59, clock % 60);
  to->tm_min = at_most(59, clock / 60 % 60);
  to->tm_hour = at_most(23, clock / HOUR);
  to->tm_mday = 1 + at_most(30, day - days_before_month(month));
  to->tm_mon = at_most(11, is_early ? month - 10 : month + 2);
  unsigned year = at_most(18000, days / DAYS_IN_400_YEARS * 400 + years + is_early);
  _Bool has_four_digits = (time >= START_OF_1000) & (time < START_OF_10000);
  to->tm_year = (has_four_digits ? 1000 + at_most(8999, year - 1000) : year + other_years) - 1900;
  to->tm_wday = at_most(6, (days + 3) % 7);
  to->tm_yday = at_most(365, is_early ? day - 306 : day + 59 + is_leap(years));
  to->tm_isdst = to->tm_gmtoff = 0;
  to->tm_zone = "GMT";
  return to;
}

/* Members may be out of their ranges. */
static long long join(const struct tm *from) {
  enum { MOST_MONTHS = 12 * 1000000 };
  long long months = (from->tm_year + 1900LL) * 12 + from->tm_mon - 2;
  if (months < 0 || months > MOST_MONTHS) return __cverify_guess("a time before the year 0 or after 1000000", 0LL);
  long long days = days_before_year((unsigned)months / 12) + days_before_month((unsigned)months % 12);
  return (days + from->tm_mday - 1 - DAYS_TO_1970) * DAY + from->tm_hour * (long long)HOUR + from->tm_min * 60LL + from->tm_sec;
}

/* The zone at the time that this thread has last converted, so that asking again gives the same answer. */
static __thread struct { _Bool is_known, is_summer; long long time; int offset; } zone;

static void choose_zone(void) {
  int offset = __VERIFIER_nondet_int();
  __VERIFIER_assume(offset > -26 * HOUR && offset < 26 * HOUR);
  zone.offset = offset;
  zone.is_summer = __VERIFIER_nondet_bool();
  zone.is_known = 1;
}

static struct tm *split_local(struct tm *to) {
  if (!split(zone.time + zone.offset, to)) return 0;
  static char name[8];
  __VERIFIER_atomic_begin();
  char *known = name[0] ? 0 : name;
  if (known) {
    __cverify_havoc(known, sizeof name - 1);
    known[0] = known[0] ?: 'U';
  }
  __VERIFIER_atomic_end();
  to->tm_isdst = zone.is_summer;
  to->tm_gmtoff = zone.offset;
  to->tm_zone = name;
  return to;
}

struct tm *gmtime_r(const long *time, struct tm *to) { return split(*time, to); }

struct tm *localtime_r(const long *time, struct tm *to) {
  long now = *time;
  if (!zone.is_known || zone.time != now) choose_zone();
  zone.time = now;
  return split_local(to);
}

static long fitted(long long time, _Bool is_split) {
  if (is_split && time == (long)time) return time;
  __cverify_errno = EOVERFLOW;
  return -1;
}

long timegm(struct tm *parts) {
  long long time = join(parts);
  return fitted(time, split(time, parts) != 0);
}

long mktime(struct tm *parts) {
  long long local = join(parts);
  int claim = parts->tm_isdst;
  if (!zone.is_known || zone.time + zone.offset != local) choose_zone();
  /* A wrong claim about summer time moves the clock, and so does the hour that is skipped in spring. */
  int shift = claim >= 0 ? (zone.is_summer - (claim > 0)) * HOUR : 0;
  if (claim < 0 && zone.is_summer && zone.time + zone.offset != local) shift = __VERIFIER_nondet_bool() * HOUR;
  zone.time = local - zone.offset + shift;
  return fitted(zone.time, split_local(parts) != 0);
}

void tzset(void) { zone.is_known = 0; }

static void put_two(char *to, char filler, unsigned number, char after) {
  to[0] = number < 10 ? filler : '0' + number / 10;
  to[1] = '0' + number % 10;
  to[2] = after;
}

static void put_name(char *to, const char *names, unsigned index) {
  to[0] = names[3 * index], to[1] = names[3 * index + 1], to[2] = names[3 * index + 2], to[3] = ' ';
}

char *asctime_r(const struct tm *from, char *to) {
  unsigned year = from->tm_year + 1900u;
  if ((year - 1000 > 8999) | (from->tm_wday > 6u) | (from->tm_mon > 11u) | (from->tm_mday > 99u) | (from->tm_hour > 99u) |
      (from->tm_min > 99u) | (from->tm_sec > 99u))
    __cverify_unsupported("asctime of a date that is out of range");
  put_name(to, "SunMonTueWedThuFriSat", from->tm_wday);
  put_name(to + 4, "JanFebMarAprMayJunJulAugSepOctNovDec", from->tm_mon);
  put_two(to + 8, ' ', from->tm_mday, ' ');
  put_two(to + 11, '0', from->tm_hour, ':');
  put_two(to + 14, '0', from->tm_min, ':');
  put_two(to + 17, '0', from->tm_sec, ' ');
  put_two(to + 20, '0', year / 100, 0);
  put_two(to + 22, '0', year % 100, '\n');
  to[25] = 0;
  return to;
}

char *ctime_r(const long *time, char *to) {
  struct tm parts;
  return localtime_r(time, &parts) ? asctime_r(&parts, to) : 0;
}

/* The four functions share these two results. */
static struct tm broken_down_time;
static char time_text[26];

struct tm *gmtime(const long *time) { return gmtime_r(time, &broken_down_time); }
struct tm *localtime(const long *time) { return localtime_r(time, &broken_down_time); }
char *asctime(const struct tm *from) { return __cverify_own_text(asctime_r(from, time_text)); }
char *ctime(const long *time) { return localtime(time) ? asctime(&broken_down_time) : 0; }

/* `length` counts the characters that did not fit, too. */
struct sink { char *to; size_t size, length; };

static void put(struct sink *sink, char c) {
  if (sink->length < sink->size) sink->to[sink->length] = c;
  sink->length++;
}

static void put_number(struct sink *sink, unsigned number, unsigned power, char filler) {
  if (number >= 10 * power) __cverify_unsupported("strftime of a date that is out of range");
  for (; power; power /= 10) put(sink, number < power && power > 1 ? filler : '0' + number / power % 10);
}

static void put_text(struct sink *sink, const char *text, size_t most) {
  for (size_t i = 0; i < most && text[i]; i++) put(sink, text[i]);
}

static void put_field(struct sink *sink, char letter, const struct tm *from) {
  static const char days[7][10] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
  static const char months[12][10] = {"January", "February", "March",     "April",   "May",      "June",
                                      "July",    "August",   "September", "October", "November", "December"};
  unsigned number, power = 10;
  switch (letter) {
  case 'a': case 'A':
    if (from->tm_wday > 6u) return put(sink, '?');
    return put_text(sink, days[from->tm_wday], letter == 'a' ? 3 : -1);
  case 'b': case 'h': case 'B':
    if (from->tm_mon > 11u) return put(sink, '?');
    return put_text(sink, months[from->tm_mon], letter == 'B' ? -1 : 3);
  case 'p': return put_text(sink, from->tm_hour < 12 ? "AM" : "PM", 2);
  case 'n': return put(sink, '\n');
  case 't': return put(sink, '\t');
  case 'Z':
    if (!from->tm_zone) __cverify_unsupported("`%Z` of a date that names no zone");
    return put_text(sink, from->tm_zone, -1);
  case 'z':
    if (from->tm_isdst < 0) return;
    put(sink, from->tm_gmtoff < 0 ? '-' : '+');
    number = (unsigned)(from->tm_gmtoff < 0 ? -from->tm_gmtoff : from->tm_gmtoff) / 60;
    number = number / 60 * 100 + number % 60, power = 1000;
    break;
  case 'Y':
    number = from->tm_year + 1900u;
    power = number < 10 ? 1 : number < 100 ? 10 : number < 1000 ? 100 : number < 10000 ? 1000 : 10000;
    break;
  case 'y': number = (from->tm_year % 100 + 100) % 100; break;
  case 'j': number = from->tm_yday + 1u, power = 100; break;
  case 'm': number = from->tm_mon + 1u; break;
  case 'd': case 'e': number = from->tm_mday; break;
  case 'H': number = from->tm_hour; break;
  case 'I': number = (from->tm_hour + 11u) % 12 + 1; break;
  case 'M': number = from->tm_min; break;
  case 'S': number = from->tm_sec; break;
  case 'w': number = from->tm_wday, power = 1; break;
  case 'u': number = from->tm_wday ?: 7, power = 1; break;
  case '%': return put(sink, '%');
  default: return __cverify_unsupported("this conversion of strftime");
  }
  put_number(sink, number, power, letter == 'e' ? ' ' : '0');
}

/* The letters that a conversion stands for in the "C" locale, and what is between them. */
static const char *parts_of(char letter) {
  return letter == 'c' ? "a b e H:M:S Y" : letter == 'F' ? "Y-m-d" : letter == 'D' || letter == 'x' ? "m/d/y" :
         letter == 'T' || letter == 'X' ? "H:M:S" : letter == 'R' ? "H:M" : letter == 'r' ? "I:M:S p" : 0;
}

size_t strftime(char *to, size_t size, const char *format, const struct tm *from) {
  struct sink sink = {to, size, 0};
  for (size_t at = 0; format[at]; at++) {
    if (format[at] != '%') {
      put(&sink, format[at]);
      continue;
    }
    char letter = format[++at];
    const char *parts = parts_of(letter);
    for (size_t i = 0; parts ? parts[i] : i == 0; i++) {
      if (i % 2) put(&sink, parts[i]);
      else put_field(&sink, parts ? parts[i] : letter, from);
    }
  }
  put(&sink, 0);
  return sink.length <= size ? sink.length - 1 : 0;
}
