void pthread_testcancel(void) { __cverify_on_cancellation_point(); }

int pthread_setcancelstate(int state, int *old) {
  if (state != 0 && state != 1) return EINVAL;
  if (old) *old = __cverify_ignores_cancellation;
  __cverify_ignores_cancellation = state;
  return 0;
}

int pthread_setcanceltype(int type, int *old) {
  if (type == 1) __cverify_unsupported("asynchronous cancellation");
  if (old) *old = 0;
  return type == 0 ? 0 : EINVAL;
}
