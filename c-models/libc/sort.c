typedef int comparison(const void *, const void *);

/* An insertion sort: stable, and the simplest loop to reason about. */
void qsort(void *base, size_t count, size_t size, comparison *compare) {
  char *items = base;
  void *spare = __cverify_alloc(size, 0);
  for (size_t sorted = 1; sorted < count; sorted++)
    for (size_t i = sorted; i > 0; i--) {
      char *left = items + (i - 1) * size, *right = items + i * size;
      if (compare(left, right) <= 0) break;
      __cverify_copy(spare, left, size);
      __cverify_copy(left, right, size);
      __cverify_copy(right, spare, size);
    }
  __cverify_free(spare);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison *compare) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    char *item = (char *)base + middle * size;
    int order = compare(key, item);
    if (order == 0) return item;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}
