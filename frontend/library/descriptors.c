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
long lseek(int descriptor, long offset, int origin) { return __cverify_fails() ? -1 : __cverify_any_size(0, -1UL / 2); }

int pipe(int *ends) {
  if (__cverify_fails()) return -1;
  int first = __cverify_any_size(0, -1U / 2), second = __cverify_any_size(0, -1U / 2);
  __VERIFIER_assume(first != second);
  ends[0] = first;
  ends[1] = second;
  return 0;
}

ssize_t read(int descriptor, void *to, size_t count) { return __cverify_receive(to, count); }
ssize_t pread(int descriptor, void *to, size_t count, long offset) { return __cverify_receive(to, count); }
ssize_t write(int descriptor, const void *from, size_t count) { return __cverify_send(from, count); }
ssize_t pwrite(int descriptor, const void *from, size_t count, long offset) { return __cverify_send(from, count); }

/* A buffer is used only once those before it are done. */
static ssize_t transfer(const struct vector *buffers, int count, _Bool reads) {
  ssize_t total = 0;
  for (int i = 0; i < count; i++) {
    struct vector buffer = buffers[i];
    ssize_t moved = reads ? __cverify_receive(buffer.start, buffer.length) : __cverify_send(buffer.start, buffer.length);
    if (moved < 0) return total ? total : -1;
    total += moved;
    if ((size_t)moved < buffer.length) return total;
  }
  return total ? total : __cverify_status();
}

ssize_t readv(int descriptor, const void *buffers, int count) { return transfer(buffers, count, 1); }
ssize_t writev(int descriptor, const void *buffers, int count) { return transfer(buffers, count, 0); }

int poll(void *requests, unsigned long count, int timeout) {
  enum { ERROR_HANG_UP_OR_INVALID = 0x38 };
  int ready = 0;
  for (unsigned long i = 0; i < count; i++) {
    struct request *request = (struct request *)requests + i;
    short possible = request->descriptor < 0 ? 0 : request->events | ERROR_HANG_UP_OR_INVALID;
    request->happened = __VERIFIER_nondet_short() & possible;
    ready += request->happened != 0;
  }
  return __cverify_fails() ? -1 : ready;
}
