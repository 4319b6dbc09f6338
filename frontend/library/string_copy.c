size_t strlen(const char *);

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
