/* The environment starts arbitrary. What is known of the first names that are used is kept; any other name may have
   a new value each time. */
char *strcpy(char *, const char *);
size_t strlen(const char *);

enum { MOST_NAMES = 8, LONGEST_NAME = 32, WORD = sizeof(long long) };
struct name { unsigned long long words[LONGEST_NAME / WORD]; };
static struct { struct name name; _Bool is_known; char *value; } variables[MOST_NAMES + 1];
static unsigned used;

static _Bool is_same(const struct name *a, const struct name *b) {
  return (a->words[0] == b->words[0]) & (a->words[1] == b->words[1]) & (a->words[2] == b->words[2]) &
         (a->words[3] == b->words[3]);
}

/* The name's place in the table. The last place is for all that do not fit, and nothing is known there. */
static unsigned place_of(const char *text) {
  struct name name = {{0}};
  for (unsigned i = 0; text[i]; i++) {
    if (i == LONGEST_NAME) return MOST_NAMES;
    name.words[i / WORD] = name.words[i / WORD] << 8 | (unsigned char)text[i];
  }
  unsigned place = 0;
  __VERIFIER_atomic_begin();
  while (place < used && !is_same(&variables[place].name, &name)) place++;
  if (place == used && used < MOST_NAMES) variables[used++].name = name;
  __VERIFIER_atomic_end();
  return place;
}

static char *remember(unsigned place, char *value) {
  __VERIFIER_atomic_begin();
  variables[place].is_known = place < MOST_NAMES;
  variables[place].value = value;
  __VERIFIER_atomic_end();
  return value;
}

static char *any_value(void) {
  if (__VERIFIER_nondet_bool()) return 0;
  size_t length = __VERIFIER_nondet_ushort();
  char *value = __cverify_alloc_kept(length + 1, 0);
  value[length] = 0;
  return value;
}

char *getenv(const char *name) {
  unsigned place = place_of(name);
  __VERIFIER_atomic_begin();
  char *value = variables[place].is_known ? variables[place].value : remember(place, any_value());
  __VERIFIER_atomic_end();
  return value;
}

char *secure_getenv(const char *name) { return __VERIFIER_nondet_bool() ? 0 : getenv(name); }

int setenv(const char *name, const char *value, int overwrites) {
  if (!overwrites && getenv(name)) return 0;
  if (__cverify_malloc_may_fail() && __cverify_fails()) return -1;
  remember(place_of(name), strcpy(__cverify_alloc_kept(strlen(value) + 1, 1), value));
  return 0;
}

int unsetenv(const char *name) {
  remember(place_of(name), 0);
  return 0;
}

static void forget_all(void) {
  for (unsigned place = 0; place < MOST_NAMES; place++) {
    __VERIFIER_atomic_begin();
    variables[place].is_known = 0;
    __VERIFIER_atomic_end();
  }
}

int clearenv(void) {
  forget_all();
  return 0;
}

int putenv(char *entry) {
  __cverify_touch(entry, 1);
  __cverify_assumption("a string that was given to putenv stays as it is");
  forget_all();
  return __cverify_malloc_may_fail() && __cverify_fails() ? -1 : 0;
}
