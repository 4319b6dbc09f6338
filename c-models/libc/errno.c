__thread int __cverify_errno;

/* The byte chooses one of the errors that Linux has. */
void __cverify_choose_errno(unsigned char choice) { __cverify_errno = choice - 1u < LAST_ERROR ? choice : EINVAL; }

/* A call fails, for any reason. */
void __cverify_set_errno(void) { __cverify_choose_errno(__VERIFIER_nondet_uchar()); }

_Bool __cverify_fails(void) {
  __cverify_on_possible_cancellation();
  if (!__VERIFIER_nondet_bool()) return 0;
  __cverify_set_errno();
  return 1;
}

size_t __cverify_any_size(size_t least, size_t most) {
  size_t size = __VERIFIER_nondet_ulong();
  __VERIFIER_assume(size >= least && size <= most);
  return size;
}
