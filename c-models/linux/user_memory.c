/* lib/usercopy.c, mm/util.c and fs/libfs.c. User memory holds anything, and a copy may fail after any number of bytes. */
void __cverify_touch_between(const void *, size_t), __cverify_reveal_bytes(const void *, size_t);
void *kvmalloc_node(size_t, unsigned), kvfree(const void *);

static size_t bytes_not_copied(size_t count) {
  might_sleep();
  if (!cverify_maybe()) return 0;
  /* Both cases give any number up to `count`. The first has few enough to try them all. */
  if (count < 16) {
    unsigned char few = __VERIFIER_nondet_uchar() % 16;
    __VERIFIER_assume(few <= count);
    return few;
  }
  size_t rest = cverify_any();
  __VERIFIER_assume(rest <= count);
  return rest;
}

size_t copy_to_user(void *to, const void *from, size_t count) {
  from = __cverify_onwards(from);
  cverify_read(from, count);
  __cverify_touch_between(from, count);
  __cverify_reveal_bytes(from, count);
  return bytes_not_copied(count);
}

size_t copy_from_user(void *to, const void *from, size_t count) {
  cverify_write(to, count);
  return bytes_not_copied(count);
}

size_t __copy_to_user(void *to, const void *from, size_t count) { return copy_to_user(to, from, count); }
size_t __copy_from_user(void *to, const void *from, size_t count) { return copy_from_user(to, from, count); }
size_t clear_user(void *to, size_t count) { return bytes_not_copied(count); }
_Bool __access_ok(void) { return !cverify_maybe(); }

static void *duplicate(const void *from, size_t count, size_t extra) {
  char *copy = count + extra < count ? 0 : kmalloc(count + extra, GFP_USUAL);
  if (!copy) return (void *)(long)-ENOMEM;
  if (cverify_maybe()) return kfree(copy), (void *)(long)-EFAULT;
  cverify_write(copy, count);
  if (extra) copy[count] = 0;
  return copy;
}

void *memdup_user(const void *from, size_t count) { return duplicate(from, count, 0); }
void *memdup_user_nul(const void *from, size_t count) { return duplicate(from, count, 1); }

void *vmemdup_user(const void *from, size_t count) {
  void *copy = kvmalloc_node(count, GFP_USUAL);
  if (!copy) return (void *)(long)-ENOMEM;
  return copy_from_user(copy, from, count) ? (kvfree(copy), (void *)(long)-EFAULT) : copy;
}

/* A string that is too long is refused. */
char *strndup_user(const char *from, long most) {
  return most > 0 && !cverify_maybe() ? duplicate(from, cverify_below(most), 1) : (void *)(long)-EINVAL;
}

long strncpy_from_user(char *to, const char *from, long count) {
  might_sleep();
  long length = count > 0 ? cverify_between(0, count) : 0;
  cverify_write(to, length);
  if (cverify_maybe()) return -EFAULT;
  if (length < count) to[length] = 0;
  return length;
}

/* How much of a transfer at this position lies inside a buffer. */
static size_t clipped(size_t count, long long position, size_t size) {
  return position >= size ? 0 : count < size - position ? count : size - position;
}

static ssize_t advance(long long *position, size_t count, size_t rest) {
  *position += count - rest;
  return rest == count ? -EFAULT : (ssize_t)(count - rest);
}

ssize_t simple_read_from_buffer(void *to, size_t count, long long *position, const char *from, size_t size) {
  if (*position < 0) return -EINVAL;
  count = clipped(count, *position, size);
  return count ? advance(position, count, copy_to_user(to, from + *position, count)) : 0;
}

ssize_t simple_write_to_buffer(char *to, size_t size, long long *position, const void *from, size_t count) {
  if (*position < 0) return -EINVAL;
  count = clipped(count, *position, size);
  return count ? advance(position, count, copy_from_user(to + *position, from, count)) : 0;
}
