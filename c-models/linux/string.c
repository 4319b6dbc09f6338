/* lib/string.c, where it has more than the C library. */
size_t strnlen(const char *, size_t);

enum { E2BIG = 7 };

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return __cverify_measured(text, length);
}

char *strcpy(char *to, const char *from) { return __cverify_copy(to, from, strlen(from) + 1), to; }
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }

ssize_t sized_strscpy(char *to, const char *from, size_t size) {
  if (size == 0) return -E2BIG;
  size_t length = 0;
  for (; length < size - 1 && from[length]; length++) to[length] = from[length];
  to[length] = 0;
  return from[length] ? -E2BIG : (ssize_t)length;
}

ssize_t strscpy(char *to, const char *from, size_t size) { return sized_strscpy(to, from, size); }
size_t strlcpy(char *to, const char *from, size_t size) { return sized_strscpy(to, from, size), strlen(from); }

size_t strlcat(char *to, const char *from, size_t size) {
  size_t length = strnlen(to, size);
  return length + strlcpy(to + length, from, size - length);
}

void *__memcpy(void *to, const void *from, size_t count) { return __cverify_copy(to, from, count), to; }
void *__memmove(void *to, const void *from, size_t count) { return __cverify_copy(to, from, count), to; }
void *__memset(void *to, int byte, size_t count) { return __cverify_fill(to, byte, count), to; }
