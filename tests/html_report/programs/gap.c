#include <assert.h>
#include <pthread.h>
pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
int middle;
int main(void) {
  pthread_mutex_lock(&guard);
  for (int lap = 0; lap < 20000; lap++) {
    if (lap == 10000)
      middle = 42;
  }
  assert(middle == 0);
}
