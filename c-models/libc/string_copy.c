size_t strlen(const char *), strnlen(const char *, size_t);

char *stpcpy(char *to, const char *from) {
  size_t i = 0;
  while ((to[i] = from[i])) i++;
  return to + i;
}

char *strcpy(char *to, const char *from) {
  stpcpy(to, from);
  return to;
}

char *strncpy(char *to, const char *from, size_t count) {
  size_t i = 0;
  while (i < count && (to[i] = from[i])) i++;
  if (i < count) __cverify_fill(to + i, 0, count - i);
  return to;
}

char *strcat(char *to, const char *from) {
  stpcpy(to + strlen(to), from);
  return to;
}

char *strncat(char *to, const char *from, size_t count) {
  char *end = to + strlen(to);
  size_t i = 0;
  while (i < count && (end[i] = from[i])) i++;
  end[i] = 0;
  return to;
}

char *stpncpy(char *to, const char *from, size_t count) { return to + strnlen(strncpy(to, from, count), count); }

void *memccpy(void *to, const void *from, int last, size_t count) {
  for (size_t i = 0; i < count; i++)
    if ((((char *)to)[i] = ((const char *)from)[i]) == (char)last) return (char *)to + i + 1;
  return 0;
}

size_t strxfrm(char *to, const char *from, size_t size) {
  size_t length = strlen(from);
  if (size) __cverify_copy(to, from, length < size ? length + 1 : size);
  return length;
}
