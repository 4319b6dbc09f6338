void *malloc(size_t);
size_t strlen(const char *), strnlen(const char *, size_t);

static char *duplicate(const char *text, size_t length) {
  char *copy = malloc(length + 1);
  if (!copy) return 0;
  for (size_t i = 0; i < length; i++) copy[i] = text[i];
  copy[length] = 0;
  return copy;
}

char *strdup(const char *text) { return duplicate(text, strlen(text)); }
char *strndup(const char *text, size_t limit) { return duplicate(text, strnlen(text, limit)); }
