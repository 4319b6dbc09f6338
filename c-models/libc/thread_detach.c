/* Indexed by thread number. */
static _Bool detached[1 << 20];

int pthread_detach(unsigned long thread) {
  if (thread == 0) return ESRCH;
  unsigned number = thread - 1;
  __VERIFIER_atomic_begin();
  detached[number] = 1;
  __VERIFIER_atomic_end();
  return 0;
}

/* POSIX leaves joining a detached thread undefined, and glibc refuses without waiting. */
void __cverify_on_join(unsigned number, _Bool *is_refused) {
  __VERIFIER_atomic_begin();
  *is_refused = detached[number];
  __VERIFIER_atomic_end();
  __cverify_fail_if(*is_refused, "locking", "a detached thread is joined");
}
