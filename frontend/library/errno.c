__thread int __cverify_errno;

int *__errno_location(void) { return &__cverify_errno; }

/* A call fails, for any reason. */
void __cverify_set_errno(void) { __cverify_errno = __VERIFIER_nondet_uchar() ?: EINVAL; }

_Bool __cverify_fails(void) {
  if (!__VERIFIER_nondet_bool()) return 0;
  __cverify_set_errno();
  return 1;
}
