/* Functions for which "returns any value" would give wrong verdicts. */
void __pthread_register_cancel(void *buffer) { __cverify_unsupported("the host's own pthread_cleanup_push"); }

int fork(void) {
  __cverify_unsupported("fork");
  return -1;
}

int clone(int (*start)(void *), void *stack, int flags, void *argument, ...) { return fork(); }

int setcontext(const void *context) {
  __cverify_unsupported("switching contexts");
  return -1;
}

int swapcontext(void *saved, const void *context) { return setcontext(context); }

int semop(int set, void *operations, size_t count) {
  __cverify_unsupported("a System V semaphore");
  return -1;
}

void *sem_open(const char *name, int flags, ...) {
  __cverify_unsupported("a named semaphore");
  return 0;
}

int pthread_mutexattr_setrobust(void *attributes, int robust) {
  if (robust) __cverify_unsupported("a robust mutex");
  return 0;
}

int at_quick_exit(void (*handler)(void)) {
  __cverify_unsupported("at_quick_exit");
  return 0;
}

static void *refuse_memory_stream(void) {
  __cverify_unsupported("a stream in memory");
  return 0;
}

void *fmemopen(void *buffer, size_t size, const char *mode) { return refuse_memory_stream(); }
void *open_memstream(char **buffer, size_t *size) { return refuse_memory_stream(); }

void *sbrk(long increment) {
  __cverify_unsupported("sbrk");
  return 0;
}

int getopt_long(int count, char *const *arguments, const char *letters, const void *options, int *index) {
  __cverify_unsupported("getopt_long");
  return -1;
}
