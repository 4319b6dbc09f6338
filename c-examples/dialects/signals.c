// A signal from outside can come between any two accesses, unless it is blocked.
#include <assert.h>
#include <signal.h>

static volatile sig_atomic_t seen;
static int low, high;

static void on_signal(int number) {
  assert(low == high);
  seen = 1;
}

int main(void) {
  sigset_t set, before;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  signal(SIGUSR1, on_signal);
#ifndef BUG
  sigprocmask(SIG_BLOCK, &set, &before);
#endif
  low = 1;
  raise(SIGUSR1);
  high = 1;
#ifndef BUG
  sigprocmask(SIG_SETMASK, &before, 0);
#endif
  assert(seen);
}
// cverify => holds
// cverify -DBUG --check assert => violated last_line=9
// cverify -DBUG --check race => violated
