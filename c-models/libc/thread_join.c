/* Indexed by thread number. Only the entries that are used cost anything. */
static _Bool finished[1 << 20], joined[1 << 20];
static void *results[1 << 20];

void __cverify_on_thread_result(void *result) {
  __VERIFIER_atomic_begin();
  results[__cverify_thread()] = result;
  finished[__cverify_thread()] = 1;
  __VERIFIER_atomic_end();
}

int pthread_join(unsigned long thread, void **result) {
  if (thread == 0) return ESRCH;
  unsigned number = thread - 1;
  _Bool is_refused = 0;
  __cverify_on_join(number, &is_refused);
  if (is_refused) return EINVAL;
  __cverify_awaits(number, 0);
  __cverify_atomic_when(finished[number] || (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation));
  if (__cverify_cancelled[__cverify_thread() & 0xfffff] && !__cverify_ignores_cancellation && !finished[number]) {
    __VERIFIER_atomic_end();
    __cverify_on_cancellation_point();
    __cverify_exit_thread();
  }
  __cverify_fail_if(joined[number], "locking", "a thread is joined twice");
  joined[number] = 1;
  void *value = results[number];
  results[number] = 0;
  __VERIFIER_atomic_end();
  if (result) *result = value;
  return 0;
}
