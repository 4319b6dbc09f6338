int tolower(int);

int strcmp(const char *left, const char *right) {
  for (size_t i = 0;; i++) {
    unsigned char a = left[i], b = right[i];
    if (a != b || !a) return a - b;
  }
}

int strncmp(const char *left, const char *right, size_t count) {
  for (size_t i = 0; i < count; i++) {
    unsigned char a = left[i], b = right[i];
    if (a != b || !a) return a - b;
  }
  return 0;
}

int strncasecmp(const char *left, const char *right, size_t count) {
  for (size_t i = 0; i < count; i++) {
    int a = tolower((unsigned char)left[i]), b = tolower((unsigned char)right[i]);
    if (a != b || !a) return a - b;
  }
  return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, (size_t)-1); }
int strcoll(const char *left, const char *right) { return strcmp(left, right); }
