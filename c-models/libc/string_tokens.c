size_t strspn(const char *, const char *), strcspn(const char *, const char *);

char *strtok_r(char *text, const char *separators, char **rest) {
  char *token = text ? text : *rest;
  token += strspn(token, separators);
  char *end = token + strcspn(token, separators);
  if (*end) *end++ = 0;
  *rest = end;
  return *token ? token : 0;
}

char *strtok(char *text, const char *separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

char *strsep(char **rest, const char *separators) {
  char *token = *rest;
  if (!token) return 0;
  char *end = token + strcspn(token, separators);
  *rest = *end ? end + 1 : 0;
  *end = 0;
  return token;
}
