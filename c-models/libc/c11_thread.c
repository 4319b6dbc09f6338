void __cverify_finish_thread(void *), pthread_exit(void *);
int pthread_detach(unsigned long);

static void run_thread(void *start, void *argument) {
  __cverify_finish_thread((void *)(long)((int (*)(void *))start)(argument));
}

int thrd_create(unsigned long *thread, int (*start)(void *), void *argument) {
  __VERIFIER_atomic_begin();
  *thread = __cverify_spawn(run_thread, (void *)start, argument) + 1;
  __VERIFIER_atomic_end();
  return 0;
}

void thrd_exit(int result) { pthread_exit((void *)(long)result); }
unsigned long thrd_current(void) { return __cverify_thread() + 1; }
int thrd_equal(unsigned long a, unsigned long b) { return a == b; }
int thrd_detach(unsigned long thread) { return pthread_detach(thread); }
