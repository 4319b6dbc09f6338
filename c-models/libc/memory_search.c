int memcmp(const void *left, const void *right, size_t count) {
  const unsigned char *a = left, *b = right;
  /* It may read all the bytes, wherever the first difference is. */
  if (__cverify_checks_memory() && count) {
    const volatile unsigned char *last_a = a + count - 1, *last_b = b + count - 1;
    (void)*last_a, (void)*last_b;
  }
  for (size_t i = 0; i < count; i++) {
    int difference = a[i] - b[i];
    if (difference) return difference;
  }
  return 0;
}

int bcmp(const void *left, const void *right, size_t count) { return memcmp(left, right, count); }

void *memchr(const void *start, int byte, size_t count) {
  const unsigned char *bytes = start;
  for (size_t i = 0; i < count; i++)
    if (bytes[i] == (unsigned char)byte) return (void *)(bytes + i);
  return 0;
}

void *memrchr(const void *start, int byte, size_t count) {
  const unsigned char *bytes = start;
  for (size_t i = count; i > 0; i--)
    if (bytes[i - 1] == (unsigned char)byte) return (void *)(bytes + i - 1);
  return 0;
}

void *memmem(const void *start, size_t count, const void *wanted, size_t length) {
  for (size_t i = 0; length <= count && i <= count - length; i++)
    if (memcmp((const char *)start + i, wanted, length) == 0) return (char *)start + i;
  return 0;
}
