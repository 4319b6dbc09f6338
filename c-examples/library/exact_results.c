/* A function whose result follows from its arguments gives that result. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void) {
#if CASE == 1
  unsigned seed = 1;
  sigset_t set;
  sigemptyset(&set);
  assert(sigaddset(&set, SIGINT) == 0 && sigismember(&set, SIGINT) && !sigismember(&set, SIGTERM));
  assert(rand_r(&seed) == 476707713 && getpid() == getpid() && getpid() > 0);
  assert(strlen(strerror(ENOENT)) == 25 && strcmp(strerror(-45), "Unknown error -45") == 0);
#elif CASE == 2
  char text[8], *made;
  assert(stpncpy(text, "ab", 8) == text + 2 && memccpy(text, "x:y", ':', 3) == text + 2 && !*strchrnul(text, 'q'));
  assert(memmem("abcd", 4, "cd", 2) && !memmem("abcd", 3, "cd", 2) && strcasestr("aBc", "bC"));
  if (asprintf(&made, "%d", 120) < 0) return 0;
  assert(made[2] == '0' && !made[3]);
  free(made);
#elif CASE == 3
  char *arguments[] = {"tool", "in", "-vo", "out", "-x", "--", "-v", 0};
  assert(getopt(7, arguments, ":vo:") == 'v' && getopt(7, arguments, ":vo:") == 'o' && optarg[0] == 'o');
  assert(getopt(7, arguments, ":vo:") == '?' && optopt == 'x' && getopt(7, arguments, ":vo:") == -1);
  assert(optind == 5 && arguments[5][0] == 'i' && arguments[6][1] == 'v');
#else
  static char entry[] = "MODE=a";
  if (putenv(entry) != 0) return 0;
  entry[5] = 'b';
  assert(*getenv("MODE") == 'b' && setenv("A=B", "c", 1) == -1);
  clearenv();
  assert(!getenv("MODE") && !getenv("HOME"));
#endif
}
// cverify --check assert,memory -DCASE=1 => holds
// cverify --check assert,memory -DCASE=2 => holds
// cverify --check assert,memory -DCASE=3 => holds
// cverify --check assert,memory -DCASE=4 => holds
