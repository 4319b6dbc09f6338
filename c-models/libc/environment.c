/* The environment starts arbitrary, and what is known of it is kept by name. */
char *strcpy(char *, const char *), *strchr(const char *, int);
size_t strlen(const char *);

enum { MOST_NAMES = 16, LONGEST_NAME = 32, WORD = sizeof(long long) };
struct name { unsigned long long words[LONGEST_NAME / WORD]; };
/* `entry` is what putenv was given. */
static struct { struct name name; _Bool is_known; char *value, *entry; } variables[MOST_NAMES + 1];
static unsigned used;
static _Bool is_cleared;
/* Accessed outside the atomic sections, since a change races with every other call. */
static volatile char environment;

static _Bool is_same(const struct name *a, const struct name *b) {
  return (a->words[0] == b->words[0]) & (a->words[1] == b->words[1]) & (a->words[2] == b->words[2]) &
         (a->words[3] == b->words[3]);
}

/* The name is all before an equals sign. Says whether it fits. */
static _Bool read_name(const char *text, struct name *name) {
  *name = (struct name){{0}};
  for (unsigned i = 0; text[i] && text[i] != '='; i++) {
    if (i == LONGEST_NAME) return 0;
    name->words[i / WORD] = name->words[i / WORD] << 8 | (unsigned char)text[i];
  }
  return 1;
}

/* The name's place in the table. The last place is for all that do not fit, and nothing is known there. */
static unsigned place_of(const char *text) {
  struct name name;
  if (!read_name(text, &name)) return MOST_NAMES;
  unsigned place = 0;
  __VERIFIER_atomic_begin();
  while (place < used && !is_same(&variables[place].name, &name)) place++;
  if (place == used && used < MOST_NAMES) variables[used++].name = name;
  __VERIFIER_atomic_end();
  return place;
}

static char *remember(unsigned place, char *value, char *entry) {
  __VERIFIER_atomic_begin();
  variables[place].is_known = place < MOST_NAMES;
  variables[place].value = value;
  variables[place].entry = entry;
  __VERIFIER_atomic_end();
  return value;
}

static char *any_value(void) {
  if (__VERIFIER_nondet_bool()) return 0;
  __cverify_makes_long_text();
  size_t length = __VERIFIER_nondet_ushort();
  char *value = __cverify_alloc_kept(length + 1, 0);
  value[length] = 0;
  return value;
}

char *getenv(const char *name) {
  (void)environment;
  __cverify_on_getenv();
  unsigned place = place_of(name);
  if (place == MOST_NAMES) (void)__cverify_guess("a variable of the environment that is not kept", (_Bool)0);
  __VERIFIER_atomic_begin();
  _Bool is_known = variables[place].is_known || (is_cleared && place < MOST_NAMES);
  char *value = is_known ? variables[place].value : remember(place, any_value(), 0);
  __VERIFIER_atomic_end();
  return value;
}

/* The program is privileged, or not, for the whole run. */
char *secure_getenv(const char *name) {
  static unsigned char privilege;
  __VERIFIER_atomic_begin();
  if (!privilege) privilege = 1 + __VERIFIER_nondet_bool();
  _Bool is_privileged = privilege == 2;
  __VERIFIER_atomic_end();
  return is_privileged ? 0 : getenv(name);
}

static _Bool is_refused(const char *name) {
  if (name && *name && !strchr(name, '=')) return 0;
  __cverify_errno = EINVAL;
  return 1;
}

static _Bool lacks_memory(void) {
  if (!__cverify_malloc_may_fail() || !__VERIFIER_nondet_bool()) return 0;
  __cverify_errno = ENOMEM;
  return 1;
}

int setenv(const char *name, const char *value, int overwrites) {
  if (is_refused(name)) return -1;
  if (!overwrites && getenv(name)) return 0;
  if (lacks_memory()) return -1;
  environment = 0;
  remember(place_of(name), strcpy(__cverify_alloc_kept(strlen(value) + 1, 1), value), 0);
  return 0;
}

int unsetenv(const char *name) {
  if (is_refused(name)) return -1;
  environment = 0;
  remember(place_of(name), 0, 0);
  return 0;
}

int clearenv(void) {
  environment = 0;
  __VERIFIER_atomic_begin();
  for (unsigned place = 0; place < used; place++) remember(place, 0, 0);
  is_cleared = 1;
  __VERIFIER_atomic_end();
  return 0;
}

int __cverify_put_entry(char *entry) {
  char *sign = strchr(entry, '=');
  if (!sign) return unsetenv(entry);
  if (lacks_memory()) return -1;
  environment = 0;
  remember(place_of(entry), sign + 1, entry);
  return 0;
}

/* A search of the environment reads the entries, which the program may have changed or freed. */
void __cverify_read_entries(void) {
  __VERIFIER_atomic_begin();
  for (unsigned place = 0; place < used; place++) {
    struct name name;
    const char *entry = variables[place].entry;
    if (entry && !(read_name(entry, &name) && is_same(&name, &variables[place].name)))
      __cverify_unsupported("changing the name in a string that was given to putenv");
  }
  __VERIFIER_atomic_end();
}
