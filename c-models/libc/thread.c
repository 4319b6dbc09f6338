/* A pthread_t is the thread's number plus one, since programs take 0 for "no thread". */
void __cverify_finish_thread(void *result) {
  __cverify_on_thread_exit();
  __cverify_fail_if(__cverify_locks_held != 0, "locking", "a thread ends while it holds a lock");
  __cverify_on_thread_result(result);
}

static void run_thread(void *start, void *argument) {
  __cverify_finish_thread(((void *(*)(void *))start)(argument));
}

int pthread_create(unsigned long *thread, const void *attributes, void *(*start)(void *), void *argument) {
  __VERIFIER_atomic_begin();
  unsigned long created = __cverify_spawn(run_thread, (void *)start, argument) + 1;
  *thread = created;
  __cverify_on_thread_attributes(created, attributes);
  __VERIFIER_atomic_end();
  return 0;
}

void pthread_exit(void *result) {
  __cverify_on_pthread_exit();
  if (__cverify_thread() == 0) __cverify_on_main_thread_exit();
  __cverify_finish_thread(result);
  __cverify_exit_thread();
}

unsigned long pthread_self(void) { return __cverify_thread() + 1; }
int pthread_equal(unsigned long a, unsigned long b) { return a == b; }

void __cverify_touch_between(const void *, size_t);
void __cverify_on_output(const void *start, size_t count) { __cverify_touch_between(start, count); }
void __cverify_on_threads(_Bool *has_threads) { *has_threads = 1; }
