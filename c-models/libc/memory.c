void *memcpy(void *to, const void *from, size_t count) {
  __cverify_copy_disjoint(to, from, count);
  return to;
}

void *memmove(void *to, const void *from, size_t count) {
  __cverify_copy(to, from, count);
  return to;
}

void *memset(void *to, int byte, size_t count) {
  __cverify_fill(to, (unsigned char)byte, count);
  return to;
}

void *mempcpy(void *to, const void *from, size_t count) { return (char *)memcpy(to, from, count) + count; }
void bcopy(const void *from, void *to, size_t count) { __cverify_copy(to, from, count); }
void bzero(void *to, size_t count) { __cverify_fill(to, 0, count); }
void explicit_bzero(void *to, size_t count) { __cverify_fill(to, 0, count); }
