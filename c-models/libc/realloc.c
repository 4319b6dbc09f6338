void *malloc(size_t);

void *realloc(void *old, size_t size) {
  if (old && size == 0) {
    __cverify_free(old);
    return 0;
  }
  void *block = malloc(size);
  if (block && old) {
    size_t old_size = __cverify_block_size(old);
    __cverify_copy(block, old, old_size < size ? old_size : size);
    __cverify_free(old);
  }
  return block;
}

void *reallocarray(void *old, size_t count, size_t size) {
  if (size != 0 && count > (size_t)-1 / size) {
    __cverify_errno = ENOMEM;
    return 0;
  }
  return realloc(old, count * size);
}
