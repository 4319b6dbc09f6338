/* The file system has no state: any call may fail, and a file may be anything. */
int __cverify_status(void), __cverify_descriptor(void);
ssize_t __cverify_receive(void *, size_t);
void *malloc(size_t);

enum { PATH_MAX = 4096, STAT_BYTES = sizeof(long) == 8 ? 144 : 88 };

static int act_on(const char *path) {
  __cverify_touch(path, 1);
  return __cverify_status();
}

int open(const char *path, int flags, ...) {
  __cverify_touch(path, 1);
  return __cverify_descriptor();
}

int openat(int folder, const char *path, int flags, ...) { return open(path, flags); }
int creat(const char *path, unsigned mode) { return open(path, 0); }
int access(const char *path, int mode) { return act_on(path); }
int chdir(const char *path) { return act_on(path); }
int chmod(const char *path, unsigned mode) { return act_on(path); }
int mkdir(const char *path, unsigned mode) { return act_on(path); }
int remove(const char *path) { return act_on(path); }
int rmdir(const char *path) { return act_on(path); }
int unlink(const char *path) { return act_on(path); }

int rename(const char *from, const char *to) {
  __cverify_touch(from, 1);
  return act_on(to);
}

int fstat(int descriptor, void *status) {
  if (__cverify_fails()) return -1;
  __cverify_havoc(status, STAT_BYTES);
  return 0;
}

int stat(const char *path, void *status) {
  __cverify_touch(path, 1);
  return fstat(0, status);
}

int lstat(const char *path, void *status) { return stat(path, status); }

ssize_t readlink(const char *path, char *to, size_t size) {
  __cverify_touch(path, 1);
  return __cverify_receive(to, size);
}

/* An absolute path in a buffer of this size, which is allocated if there is none. */
static char *any_path(char *to, size_t size) {
  if (size < 2) {
    __cverify_errno = ERANGE;
    return 0;
  }
  if (__cverify_fails()) return 0;
  size_t length = __cverify_any_size(1, size - 1);
  if (!to && !(to = malloc(length + 1))) return 0;
  __cverify_havoc(to, length);
  to[0] = '/';
  to[length] = 0;
  return to;
}

char *getcwd(char *to, size_t size) {
  if (to || size == 0) return any_path(to, to ? size : PATH_MAX);
  char *block = malloc(size);
  if (!block || any_path(block, size)) return block;
  __cverify_free(block);
  return 0;
}

char *realpath(const char *path, char *to) {
  __cverify_touch(path, 1);
  return any_path(to, PATH_MAX);
}
