/* What the system says about the process, and about others. */

enum { LAST_PROCESS = 1 << 22, PAGE = 4096 };

/* Any value at first, and then the same. `kept` is one more than that, or 0. */
static unsigned settled(unsigned *kept, unsigned least, unsigned most) {
  __VERIFIER_atomic_begin();
  if (!*kept) *kept = __cverify_any_size(least, most) + 1;
  unsigned value = *kept - 1;
  __VERIFIER_atomic_end();
  return value;
}

static unsigned process, user, effective_user, group, effective_group, has_changed_identity;

static unsigned identity(unsigned *kept) {
  __VERIFIER_atomic_begin();
  unsigned value = has_changed_identity ? __cverify_guess("a user or group that was changed", 0u) : settled(kept, 0, -2U);
  __VERIFIER_atomic_end();
  return value;
}

static int change_identity(void) {
  if (__cverify_fails()) return -1;
  __VERIFIER_atomic_begin();
  has_changed_identity = 1;
  __VERIFIER_atomic_end();
  return 0;
}

int getpid(void) { return settled(&process, 1, LAST_PROCESS); }
int getppid(void) { return __cverify_any_size(0, LAST_PROCESS); }
int setsid(void) { return __cverify_fails() ? -1 : getpid(); }
unsigned getuid(void) { return identity(&user); }
unsigned geteuid(void) { return identity(&effective_user); }
unsigned getgid(void) { return identity(&group); }
unsigned getegid(void) { return identity(&effective_group); }
int setuid(unsigned id) { return change_identity(); }
int seteuid(unsigned id) { return change_identity(); }
int setgid(unsigned id) { return change_identity(); }
int setegid(unsigned id) { return change_identity(); }
int setreuid(unsigned real, unsigned effective) { return change_identity(); }
int setregid(unsigned real, unsigned effective) { return change_identity(); }
int setresuid(unsigned real, unsigned effective, unsigned saved) { return change_identity(); }
int setresgid(unsigned real, unsigned effective, unsigned saved) { return change_identity(); }

unsigned umask(unsigned mask) {
  static unsigned kept;
  __VERIFIER_atomic_begin();
  unsigned old = settled(&kept, 0, 0777);
  kept = (mask & 0777) + 1;
  __VERIFIER_atomic_end();
  return old;
}

int getpagesize(void) { return PAGE; }

long sysconf(int name) {
  enum { CLOCK_TICKS = 2, PAGE_SIZE = 30, PROCESSORS = 83, PROCESSORS_ONLINE = 84, MOST_PROCESSORS = 8192 };
  if (name == PROCESSORS || name == PROCESSORS_ONLINE) return __cverify_any_size(1, MOST_PROCESSORS);
  return name == CLOCK_TICKS ? 100 : name == PAGE_SIZE ? PAGE : __cverify_guess("the result of sysconf", 0L);
}

long fpathconf(int descriptor, int name) { return __cverify_fails() ? -1 : __cverify_guess("the result of pathconf", 0L); }
long pathconf(const char *path, int name) { return __cverify_output_path(path), fpathconf(0, name); }
size_t __ctype_get_mb_cur_max(void) { return 1 + __cverify_guess("MB_CUR_MAX", 0u) % 6; }

/* A name that does not fit is cut, with no terminator. */
int gethostname(char *to, size_t size) {
  enum { LONGEST_NAME = 64, ENAMETOOLONG = 36 };
  __cverify_makes_long_text();
  size_t length = __cverify_any_size(0, LONGEST_NAME);
  __cverify_havoc(to, length < size ? length : size);
  if (length >= size) return __cverify_errno = ENAMETOOLONG, -1;
  to[length] = 0;
  return 0;
}

char *getlogin(void) {
  static char login_name[33];
  if (__cverify_fails()) return 0;
  __cverify_makes_long_text();
  __cverify_havoc(login_name, sizeof login_name - 1);
  return login_name;
}

int system(const char *command) {
  if (!command) return __VERIFIER_nondet_bool();
  __cverify_output_path(command);
  return __cverify_fails() ? -1 : __VERIFIER_nondet_ushort();
}

int waitpid(int wanted, int *status, int options) {
  enum { WNOHANG = 1 };
  if (__cverify_fails()) return -1;
  if ((options & WNOHANG) && __VERIFIER_nondet_bool()) return 0;
  if (status) *status = __VERIFIER_nondet_ushort();
  return wanted > 0 ? wanted : (int)__cverify_any_size(1, LAST_PROCESS);
}

int wait(int *status) { return waitpid(-1, status, 0); }

/* It returns only if it fails. */
static int replace_program(const char *path) {
  __cverify_output_path(path);
  if (!__cverify_fails()) __cverify_exit();
  return -1;
}

int execv(const char *path, char *const *arguments) {
  for (size_t i = 0; arguments && arguments[i]; i++) __cverify_output_path(arguments[i]);
  return replace_program(path);
}

int execvp(const char *path, char *const *arguments) { return execv(path, arguments); }
int execve(const char *path, char *const *arguments, char *const *environment) { return execv(path, arguments); }
int execl(const char *path, const char *first, ...) { return replace_program(path); }
int execlp(const char *path, const char *first, ...) { return replace_program(path); }
