/* A barrier separates rounds, can be used again, and names one serial thread in each. */
#include <assert.h>
#include <pthread.h>

pthread_barrier_t barrier;
int serial;

static void *take_part(void *unused) {
  for (int round = 1; round <= 2; round++) {
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) serial++;
    pthread_barrier_wait(&barrier);
    assert(serial == round);
  }
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_barrier_init(&barrier, 0, COUNT);
  pthread_create(&thread, 0, take_part, 0);
  take_part(0);
  pthread_join(thread, 0);
}
// cverify -DCOUNT=2 => holds
// cverify -DCOUNT=1 --check assert => violated
// cverify -DCOUNT=3 --check deadlock => violated
