/* Each of any number of threads leaves the level as it found it, so whoever holds the lock sees 0. */
#include <assert.h>
#include <pthread.h>
pthread_mutex_t lock, other;
int level;

void *work(void *unused) {
  pthread_mutex_t *guard = FAULT == 1 ? &other : &lock;
  pthread_mutex_lock(guard);
  level++;
  if (FAULT != 2) level--;
  pthread_mutex_unlock(guard);
  return 0;
}

int main(void) {
  pthread_t thread;
  level = FAULT == 3;
  for (;;) {
    pthread_create(&thread, 0, work, 0);
    if (FAULT == 4) pthread_mutex_init(&lock, 0);
    pthread_mutex_lock(&lock);
    assert(level == 0);
    pthread_mutex_unlock(&lock);
  }
}
// cverify --check assert,race -DFAULT=0 => holds
// cverify --check assert -DFAULT=1 => violated
// cverify --check assert -DFAULT=2 => violated
// cverify --check assert -DFAULT=3 => violated
// cverify --check assert -DFAULT=4 => violated
