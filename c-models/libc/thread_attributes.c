/* Apart from a mutex's kind and a thread's being detached, no attribute changes what a correct program can do. */
int pthread_detach(unsigned long);

int pthread_attr_init(int *attributes) { return *attributes = 0; }

int pthread_attr_setdetachstate(int *attributes, int state) {
  *attributes = state;
  return 0;
}

int pthread_attr_getdetachstate(const int *attributes, int *state) {
  *state = *attributes;
  return 0;
}

void __cverify_on_thread_attributes(unsigned long thread, const void *attributes) {
  if (attributes && *(const int *)attributes) pthread_detach(thread);
}

int pthread_attr_destroy(void *attributes) { return 0; }
int pthread_attr_setstacksize(void *attributes, size_t size) { return 0; }
int pthread_attr_setscope(void *attributes, int scope) { return 0; }

int pthread_mutexattr_init(int *attributes) { return *attributes = 0; }

int pthread_mutexattr_settype(int *attributes, int kind) {
  enum { ADAPTIVE = 3 };
  if (kind < 0 || kind > ADAPTIVE) return EINVAL;
  *attributes = kind == ADAPTIVE ? 0 : kind;
  return 0;
}

int pthread_mutexattr_gettype(const int *attributes, int *kind) {
  *kind = *attributes;
  return 0;
}

int pthread_mutexattr_destroy(void *attributes) { return 0; }
int pthread_mutexattr_setpshared(void *attributes, int shared) { return 0; }
int pthread_mutexattr_setprotocol(void *attributes, int protocol) { return 0; }
int pthread_condattr_init(void *attributes) { return 0; }
int pthread_condattr_destroy(void *attributes) { return 0; }
int pthread_condattr_setclock(void *attributes, int clock) { return 0; }
int pthread_condattr_setpshared(void *attributes, int shared) { return 0; }
int pthread_rwlockattr_init(void *attributes) { return 0; }
int pthread_rwlockattr_destroy(void *attributes) { return 0; }
int pthread_barrierattr_init(void *attributes) { return 0; }
int pthread_barrierattr_destroy(void *attributes) { return 0; }
