/* SIZE threads count under one lock. */
#include <assert.h>
#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int count;
void *work(void *unused) {
  pthread_mutex_lock(&lock);
  count++;
  assert(count <= SIZE);
  pthread_mutex_unlock(&lock);
  return 0;
}
int main(void) {
  pthread_t thread;
  for (int i = 0; i < SIZE; i++) pthread_create(&thread, 0, work, 0);
  pthread_exit(0);
}
