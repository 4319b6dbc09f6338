/* The file system has no state: any call may fail, and a file may be anything. */
int __cverify_status(void), __cverify_descriptor(void);
ssize_t __cverify_receive(void *, size_t);
void *malloc(size_t);
size_t strlen(const char *);

enum { PATH_MAX = 4096, STAT_BYTES = sizeof(long) == 8 ? 144 : 88, SIZE_OFFSET = sizeof(long) == 8 ? 48 : 44 };

static int act_on(const char *path) {
  __cverify_output_path(path);
  return __cverify_status();
}

int open(const char *path, int flags, ...) {
  __cverify_output_path(path);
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
int mkfifo(const char *path, unsigned mode) { return act_on(path); }
int mkdirat(int folder, const char *path, unsigned mode) { return act_on(path); }
int truncate(const char *path, long length) { return act_on(path); }
int sem_unlink(const char *name) { return act_on(name); }

int rename(const char *from, const char *to) {
  __cverify_output_path(from);
  return act_on(to);
}

int link(const char *from, const char *to) { return rename(from, to); }
int symlink(const char *from, const char *to) { return rename(from, to); }

int fstat(int descriptor, void *status) {
  if (__cverify_fails()) return -1;
  __cverify_havoc(status, STAT_BYTES);
  *(long *)((char *)status + SIZE_OFFSET) = __cverify_any_size(0, -1UL / 2);
  return 0;
}

int stat(const char *path, void *status) {
  __cverify_output_path(path);
  return fstat(0, status);
}

int lstat(const char *path, void *status) { return stat(path, status); }
int fstatat(int folder, const char *path, void *status, int flags) { return stat(path, status); }

ssize_t readlink(const char *path, char *to, size_t size) {
  __cverify_output_path(path);
  return __cverify_receive(to, size);
}

/* An absolute path in a buffer of this size, which is allocated if there is none. */
static char *any_path(char *to, size_t size) {
  if (size < 2) {
    __cverify_errno = ERANGE;
    return 0;
  }
  if (__cverify_fails()) return 0;
  __cverify_makes_long_text();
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
  __cverify_output_path(path);
  return any_path(to, PATH_MAX);
}

/* Says whether the pattern ends in six X, and puts letters or digits in their place. */
static _Bool fill_in(char *pattern) {
  enum { PLACES = 6 };
  size_t length = strlen(pattern);
  _Bool fits = length >= PLACES;
  for (size_t i = length - PLACES; fits && i < length; i++) fits = pattern[i] == 'X';
  if (!fits) __cverify_errno = EINVAL;
  for (size_t i = length - PLACES; fits && i < length; i++) {
    unsigned char c = __VERIFIER_nondet_uchar();
    pattern[i] = ((c | 32u) - 'a' < 26) | (c - (unsigned)'0' < 10) ? c : 'a';
  }
  return fits;
}

int mkstemp(char *pattern) { return fill_in(pattern) ? __cverify_descriptor() : -1; }
char *mkdtemp(char *pattern) { return fill_in(pattern) && !__cverify_fails() ? pattern : 0; }

char *tmpnam(char *to) {
  static char name[20];
  char *path = to ? to : name;
  if (__cverify_fails()) return 0;
  __cverify_copy(path, "/tmp/fileXXXXXX", sizeof "/tmp/fileXXXXXX");
  fill_in(path);
  return path;
}

char *ttyname(int descriptor) {
  static char name[32];
  return any_path(name, sizeof name);
}
