/* Functions for which "returns any value" would give wrong verdicts. */
static int refuse_cancellation(void) {
  __cverify_unsupported("thread cancellation");
  return 0;
}

static int refuse_signal(void) {
  __cverify_unsupported("sending or waiting for a signal");
  return 0;
}

int pthread_cancel(unsigned long thread) { return refuse_cancellation(); }
void __pthread_register_cancel(void *buffer) { refuse_cancellation(); }
int pthread_kill(unsigned long thread, int signal) { return refuse_signal(); }
int raise(int signal) { return refuse_signal(); }
int pause(void) { return refuse_signal(); }

int fork(void) {
  __cverify_unsupported("fork");
  return -1;
}

/* It may sleep on a futex, start a thread or end one. Only asking for the thread's number does none of that. */
long syscall(long number, ...) {
  if (number != (sizeof(long) == 8 ? 186 : 224)) __cverify_unsupported("a raw system call other than gettid");
  return __cverify_guess("the number of a thread", 0);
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

int sigsuspend(const void *mask) { return refuse_signal(); }
int sigwait(const void *set, int *signal) { return refuse_signal(); }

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

/* Without a longjmp, setjmp returns once. */
int setjmp(void *buffer) { return 0; }
int _setjmp(void *buffer) { return 0; }
int sigsetjmp(void *buffer, int saves_mask) { return 0; }
int __sigsetjmp(void *buffer, int saves_mask) { return 0; }
void longjmp(void *buffer, int value) { __cverify_unsupported("longjmp"); }
void _longjmp(void *buffer, int value) { longjmp(buffer, value); }
void siglongjmp(void *buffer, int value) { longjmp(buffer, value); }
