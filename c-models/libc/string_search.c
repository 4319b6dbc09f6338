size_t strlen(const char *);
int strncasecmp(const char *, const char *, size_t);

char *strchr(const char *text, int wanted) {
  for (size_t i = 0;; i++) {
    char found = text[i];
    if (found == (char)wanted) return (char *)text + i;
    if (!found) return 0;
  }
}

char *strrchr(const char *text, int wanted) {
  char *last = 0;
  for (size_t i = 0;; i++) {
    char found = text[i];
    if (found == (char)wanted) last = (char *)text + i;
    if (!found) return last;
  }
}

char *strstr(const char *text, const char *wanted) {
  for (size_t start = 0;; start++) {
    size_t matched = 0;
    while (wanted[matched] && text[start + matched] == wanted[matched]) matched++;
    if (!wanted[matched]) return (char *)text + start;
    if (!text[start]) return 0;
  }
}

size_t strspn(const char *text, const char *accepted) {
  size_t length = 0;
  while (text[length] && strchr(accepted, text[length])) length++;
  return length;
}

size_t strcspn(const char *text, const char *rejected) {
  size_t length = 0;
  while (!strchr(rejected, text[length])) length++;
  return length;
}

char *strpbrk(const char *text, const char *wanted) {
  const char *found = text + strcspn(text, wanted);
  return *found ? (char *)found : 0;
}

char *strchrnul(const char *text, int wanted) {
  size_t i = 0;
  while (text[i] && text[i] != (char)wanted) i++;
  return (char *)text + i;
}

char *strcasestr(const char *text, const char *wanted) {
  for (size_t start = 0, length = strlen(wanted);; start++) {
    if (strncasecmp(text + start, wanted, length) == 0) return (char *)text + start;
    if (!text[start]) return 0;
  }
}
