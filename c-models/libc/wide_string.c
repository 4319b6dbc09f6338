size_t wcslen(const int *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int *wcscpy(int *to, const int *from) {
  size_t i = 0;
  while ((to[i] = from[i])) i++;
  return to;
}

int *wmemset(int *to, int value, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = value;
  return to;
}
