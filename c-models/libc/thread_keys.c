enum { MAX_KEYS = 16, DESTRUCTOR_ROUNDS = 4 };
static unsigned keys_created;
static void (*destructors[MAX_KEYS])(void *);
static __thread void *values[MAX_KEYS];

int pthread_key_create(unsigned *key, void (*destructor)(void *)) {
  __VERIFIER_atomic_begin();
  if (keys_created == MAX_KEYS) {
    __cverify_unsupported("creating more than 16 thread-specific keys");
  } else {
    destructors[keys_created] = destructor;
    *key = keys_created++;
  }
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_key_delete(unsigned key) {
  if (key >= MAX_KEYS) return EINVAL;
  __VERIFIER_atomic_begin();
  destructors[key] = 0;
  __VERIFIER_atomic_end();
  return 0;
}

void *pthread_getspecific(unsigned key) { return key < MAX_KEYS ? values[key] : 0; }

int pthread_setspecific(unsigned key, const void *value) {
  if (key >= MAX_KEYS) return EINVAL;
  values[key] = (void *)value;
  return 0;
}

/* Returns whether a destructor ran, which may have set values again. */
static _Bool destroy_values(void) {
  _Bool destroyed = 0;
  __VERIFIER_atomic_begin();
  unsigned keys = keys_created;
  __VERIFIER_atomic_end();
  for (unsigned key = 0; key < keys; key++) {
    void *value = values[key];
    if (!value) continue;
    __VERIFIER_atomic_begin();
    void (*destructor)(void *) = destructors[key];
    __VERIFIER_atomic_end();
    if (!destructor) continue;
    values[key] = 0;
    destructor(value);
    destroyed = 1;
  }
  return destroyed;
}

void __cverify_on_thread_exit(void) {
  for (int round = 0; round < DESTRUCTOR_ROUNDS && destroy_values(); round++) {}
}
