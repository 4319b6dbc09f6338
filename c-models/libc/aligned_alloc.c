void *malloc(size_t);

void *aligned_alloc(size_t alignment, size_t size) {
  void *block = malloc(size);
  /* Only the place within a page varies between runs. */
  size_t excess = (size_t)block & (alignment - 1);
  if (excess >= 4096) __cverify_unsupported("a heap block with so large an alignment");
  __VERIFIER_assume(excess == 0);
  return block;
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void *block = aligned_alloc(alignment, size);
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}
