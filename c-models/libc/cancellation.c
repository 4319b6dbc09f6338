/* Deferred cancellation. A thread acts on it in the calls that wait, and may in any that does input or output. */
void pthread_exit(void *result);

int pthread_cancel(unsigned long thread) {
  if (thread == 0) return ESRCH;
  __VERIFIER_atomic_begin();
  __cverify_cancelled[(unsigned)thread - 1] = 1;
  __VERIFIER_atomic_end();
  return 0;
}

void __cverify_on_cancellation_point(void) {
  if (__cverify_ignores_cancellation) return;
  __VERIFIER_atomic_begin();
  _Bool is_cancelled = __cverify_cancelled[__cverify_thread()];
  __VERIFIER_atomic_end();
  if (!is_cancelled) return;
  __cverify_ignores_cancellation = 1;
  pthread_exit((void *)-1);
}

void __cverify_on_possible_cancellation(void) {
  if (__VERIFIER_nondet_bool()) __cverify_on_cancellation_point();
}
