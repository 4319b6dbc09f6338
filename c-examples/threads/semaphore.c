/* Any number of users share eight slots, so the proof must know how many are inside. */
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
sem_t slots;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int inside;
void *user(void *unused) {
  sem_wait(&slots);
  pthread_mutex_lock(&lock);
  inside++;
  assert(inside <= MOST);
  pthread_mutex_unlock(&lock);
  pthread_mutex_lock(&lock);
  inside--;
  pthread_mutex_unlock(&lock);
  sem_post(&slots);
  return 0;
}
int main(void) {
  pthread_t t;
  sem_init(&slots, 0, 8);
  for (;;) pthread_create(&t, 0, user, 0);
}
// cverify --check assert -DMOST=8 => holds
// cverify --check assert -DMOST=7 => violated
