/* A signal wakes one of the threads that wait when it is sent, and a broadcast all of them. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int turn;

static void *follow(void *unused) {
  pthread_mutex_lock(&lock);
  while (turn == 0) pthread_cond_wait(&changed, &lock);
  turn = 2;
  if (CASE == 3) pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return 0;
}

int main(void) {
  pthread_t first, second;
  pthread_create(&first, 0, follow, 0);
  if (CASE <= 2) pthread_create(&second, 0, follow, 0);
  pthread_mutex_lock(&lock);
  turn = 1;
  if (CASE == 1) pthread_cond_broadcast(&changed);
  else pthread_cond_signal(&changed);
  /* This wait starts after the signal, so it cannot take it from the other thread. */
  while (CASE == 3 && turn != 2) pthread_cond_wait(&changed, &lock);
  if (CASE == 4) assert(pthread_cond_timedwait(&changed, &lock, &(struct timespec){0}) != ETIMEDOUT);
  if (CASE == 5) pthread_cond_timedwait(&changed, &lock, &(struct timespec){0});
  pthread_mutex_unlock(&lock);
  pthread_join(first, 0);
  if (CASE <= 2) pthread_join(second, 0);
  pthread_cond_destroy(&changed);
}
// cverify -DCASE=1 => holds
// cverify -DCASE=2 --check deadlock => violated
// cverify -DCASE=3 => holds
// cverify -DCASE=4 --check assert => violated
// cverify -DCASE=5 => holds
