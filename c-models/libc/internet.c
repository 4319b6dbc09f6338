/* IPv4 addresses as text. */
unsigned long long strtoull(const char *, char **, int);
int isspace(int);

enum { AF_INET = 2, AF_INET6 = 10, ENOSPC = 28, EAFNOSUPPORT = 97, LONGEST = sizeof "255.255.255.255" };
struct in_addr { unsigned s_addr; };

static _Bool is_digit(char c) { return (c >= '0') & (c <= '9'); }
static unsigned digits(unsigned char byte) { return 1 + (byte >= 10) + (byte >= 100); }

static char *put_byte(char *to, unsigned char byte, char after) {
  unsigned count = digits(byte);
  to[0] = '0' + byte / 100;
  to[count == 3] = '0' + byte / 10 % 10;
  to[count - 1] = '0' + byte % 10;
  to[count] = after;
  return to + count + 1;
}

static char *put_address(char *to, unsigned address) {
  put_byte(put_byte(put_byte(put_byte(to, address, '.'), address >> 8, '.'), address >> 16, '.'), address >> 24, 0);
  return to;
}

/* POSIX lets all threads share the result. */
char *inet_ntoa(struct in_addr address) {
  static char address_text[LONGEST];
  return __cverify_own_text(put_address(address_text, address.s_addr));
}

static _Bool is_version_4(int family) {
  if (family == AF_INET6) __cverify_unsupported("an IPv6 address as text");
  if (family != AF_INET) __cverify_errno = EAFNOSUPPORT;
  return family == AF_INET;
}

const char *inet_ntop(int family, const void *from, char *to, unsigned size) {
  if (!is_version_4(family)) return 0;
  unsigned address;
  __cverify_copy(&address, from, sizeof address);
  if (size < digits(address) + digits(address >> 8) + digits(address >> 16) + digits(address >> 24) + 4)
    return __cverify_errno = ENOSPC, (char *)0;
  return put_address(to, address);
}

/* Four decimal numbers, with no leading zeros. */
int inet_pton(int family, const char *text, void *to) {
  if (!is_version_4(family)) return -1;
  unsigned address = 0;
  size_t at = 0;
  for (int part = 0; part < 4; part++) {
    unsigned value = 0;
    size_t first = at;
    for (; at < first + 3 && is_digit(text[at]); at++) value = value * 10 + (text[at] - '0');
    if (value > 255 || at - first != digits(value) || text[at++] != (part < 3 ? '.' : 0)) return 0;
    address |= value << 8 * part;
  }
  __cverify_copy(to, &address, sizeof address);
  return 1;
}

/* Up to four numbers as C writes them, of which the last fills all that is left. */
int inet_aton(const char *text, struct in_addr *to) {
  unsigned address = 0;
  for (int part = 0, saved = __cverify_errno; part < 4 && is_digit(*text); part++) {
    char *end;
    unsigned long long value = strtoull(text, &end, 0);
    __cverify_errno = saved;
    if (*end != '.') {
      if (value > -1U >> 8 * part || (*end && !isspace((unsigned char)*end))) return 0;
      if (to) to->s_addr = __builtin_bswap32(address | value);
      return 1;
    }
    if (value > 255) return 0;
    address |= value << (24 - 8 * part);
    text = end + 1;
  }
  return 0;
}

unsigned inet_addr(const char *text) {
  struct in_addr address;
  return inet_aton(text, &address) ? address.s_addr : -1U;
}
