/* A semaphore lets in as many threads as its value. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

sem_t seats;
int shared;

static void *visit(void *unused) {
  sem_wait(&seats);
  shared++;
  sem_post(&seats);
  return 0;
}

int main(void) {
  pthread_t thread;
  sem_init(&seats, 0, SEATS);
  pthread_create(&thread, 0, visit, 0);
  visit(0);
  pthread_join(thread, 0);
  assert(sem_trywait(&seats) == 0 && sem_trywait(&seats) == -1 && errno == EAGAIN);
}
// cverify -DSEATS=1 => holds
// cverify -DSEATS=2 --check race => violated reason=shared
// cverify -DSEATS=0 --check deadlock => violated
