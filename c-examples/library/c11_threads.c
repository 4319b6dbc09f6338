/* The threads of C11 are those of POSIX under other names. */
#include <assert.h>
#include <threads.h>

mtx_t lock;
cnd_t changed;
int ready;

static int announce(void *unused) {
  mtx_lock(&lock);
  assert(mtx_trylock(&lock) == (TYPE & mtx_recursive ? thrd_success : thrd_busy));
  if (TYPE & mtx_recursive) mtx_unlock(&lock);
  ready = 1;
  if (SIGNAL) cnd_signal(&changed);
  mtx_unlock(&lock);
  return -7;
}

int main(void) {
  thrd_t thread;
  int result;
  mtx_init(&lock, TYPE);
  cnd_init(&changed);
  thrd_create(&thread, announce, 0);
  mtx_lock(&lock);
  while (!ready) cnd_wait(&changed, &lock);
  mtx_unlock(&lock);
  assert(thrd_join(thread, &result) == thrd_success && result == -7);
}
// cverify -DTYPE=mtx_plain -DSIGNAL=1 => holds
// cverify -DTYPE=mtx_recursive -DSIGNAL=1 => holds
// cverify -DTYPE=mtx_plain -DSIGNAL=0 --check deadlock => violated
