void *malloc(size_t size) {
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) {
    __cverify_errno = ENOMEM;
    return 0;
  }
  return __cverify_alloc(size, 0);
}

void *calloc(size_t count, size_t size) {
  _Bool too_large = size != 0 && count > (size_t)-1 / size;
  if (!__cverify_malloc_may_fail()) {
    __VERIFIER_assume(!too_large);
  } else if (too_large || __VERIFIER_nondet_bool()) {
    __cverify_errno = ENOMEM;
    return 0;
  }
  return __cverify_alloc(count * size, 1);
}

void free(void *block) {
  if (block) __cverify_free(block);
}
