/* A descriptor has no state: any call may fail, reading gives anything, and what is written is dropped. */
ssize_t __cverify_receive(void *, size_t), __cverify_send(const void *, size_t);

struct vector { void *start; size_t length; };
struct request { int descriptor; short events, happened; };

int __cverify_status(void) { return __cverify_fails() ? -1 : 0; }
int __cverify_descriptor(void) { return __cverify_fails() ? -1 : __cverify_any_size(0, -1U / 2); }

int close(int descriptor) { return __cverify_status(); }
int fsync(int descriptor) { return __cverify_status(); }
int fdatasync(int descriptor) { return __cverify_status(); }
int ftruncate(int descriptor, long length) { return __cverify_status(); }
int isatty(int descriptor) { return !__cverify_fails(); }
int dup(int descriptor) { return __cverify_descriptor(); }
int dup2(int descriptor, int copy) { return __cverify_fails() ? -1 : copy; }
int fchmod(int descriptor, unsigned mode) { return __cverify_status(); }

long lseek(int descriptor, long offset, int origin) {
  enum { FROM_START, FROM_HERE };
  if (origin == FROM_START && offset < 0) return __cverify_errno = EINVAL, -1;
  if (__cverify_fails()) return -1;
  if (origin == FROM_HERE) return __cverify_guess("the position in a file", 0UL) >> 1;
  return origin == FROM_START ? offset : (long)__cverify_any_size(0, -1UL / 2);
}

static ssize_t receive(int descriptor, void *to, size_t count) {
  ssize_t received = __cverify_receive(to, count);
  __cverify_on_receive(descriptor);
  return received;
}

ssize_t read(int descriptor, void *to, size_t count) { return receive(descriptor, to, count); }
ssize_t pread(int descriptor, void *to, size_t count, long offset) { return __cverify_receive(to, count); }
ssize_t write(int descriptor, const void *from, size_t count) { return __cverify_send(from, count); }
ssize_t pwrite(int descriptor, const void *from, size_t count, long offset) { return __cverify_send(from, count); }

/* A buffer is used only once those before it are done. */
static ssize_t transfer(int descriptor, const struct vector *buffers, int count, _Bool reads) {
  ssize_t total = 0;
  for (int i = 0; i < count; i++) {
    struct vector buffer = buffers[i];
    ssize_t moved = reads ? receive(descriptor, buffer.start, buffer.length) : __cverify_send(buffer.start, buffer.length);
    if (moved < 0) return total ? total : -1;
    total += moved;
    if ((size_t)moved < buffer.length) return total;
  }
  return total ? total : __cverify_status();
}

ssize_t readv(int descriptor, const void *buffers, int count) { return transfer(descriptor, buffers, count, 1); }
ssize_t writev(int descriptor, const void *buffers, int count) { return transfer(descriptor, buffers, count, 0); }

/* Without a timeout, only an error ends the wait while nothing is ready. */
static int result_of_wait(int ready, _Bool is_timed) {
  if ((ready || is_timed) && !__VERIFIER_nondet_bool()) return ready;
  __cverify_set_errno();
  return -1;
}

int poll(void *requests, unsigned long count, int timeout) {
  enum { ERROR_HANG_UP_OR_INVALID = 0x38 };
  int ready = 0;
  for (unsigned long i = 0; i < count; i++) {
    struct request *request = (struct request *)requests + i;
    short possible = request->descriptor < 0 ? 0 : request->events | ERROR_HANG_UP_OR_INVALID;
    request->happened = __VERIFIER_nondet_short() & possible;
    ready += request->happened != 0;
  }
  return result_of_wait(ready, timeout >= 0);
}

static int keep_ready(unsigned long *set, int count) {
  enum { BITS = 8 * sizeof(long) };
  int ready = 0;
  for (int i = 0; set && i * BITS < count; i++) {
    unsigned long asked = count - i * BITS < BITS ? (1UL << (count - i * BITS)) - 1 : -1UL;
    set[i] &= asked & __VERIFIER_nondet_ulong();
    ready += __builtin_popcountl(set[i]);
  }
  return ready;
}

int pselect(int count, void *readable, void *writable, void *exceptional, const void *timeout, const void *signals) {
  if (timeout) __cverify_output_bytes(timeout, 2 * sizeof(long));
  if (__cverify_fails()) return -1;
  int ready = keep_ready(readable, count);
  ready += keep_ready(writable, count);
  ready += keep_ready(exceptional, count);
  return result_of_wait(ready, timeout != 0);
}

/* Linux stores the time that is left. */
int select(int count, void *readable, void *writable, void *exceptional, void *timeout) {
  int ready = pselect(count, readable, writable, exceptional, timeout, 0);
  long *left = timeout;
  if (left) {
    long seconds = ready ? __cverify_any_size(0, left[0]) : 0;
    left[1] = ready ? __cverify_any_size(0, seconds < left[0] ? 999999 : left[1]) : 0;
    left[0] = seconds;
  }
  return ready;
}
