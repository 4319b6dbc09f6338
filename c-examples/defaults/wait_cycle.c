/* Threads that wait for each other are a deadlock, although a heartbeat keeps the program moving. */
#include <pthread.h>
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER, gate = PTHREAD_MUTEX_INITIALIZER;
pthread_spinlock_t spin;
pthread_t helper;

void *heartbeat(void *unused) {
  for (int beat = 0;; beat = !beat) {}
}

void both(pthread_mutex_t *outer, pthread_mutex_t *inner) {
  if (CASE == 2) pthread_mutex_lock(&gate);
  pthread_mutex_lock(outer);
  pthread_mutex_lock(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
  if (CASE == 2) pthread_mutex_unlock(&gate);
}

void *work(void *unused) {
  if (CASE == 0) both(&first, &second);
  else both(&second, &first);
  return 0;
}

int main(void) {
  pthread_t beating;
  pthread_create(&beating, 0, heartbeat, 0);
  pthread_create(&helper, 0, work, 0);
  if (CASE <= 2) both(&first, &second);
  if (CASE == 3) pthread_mutex_lock(&first);
  if (CASE == 4) {
    pthread_spin_init(&spin, 0);
    pthread_spin_lock(&spin);
    pthread_spin_lock(&spin);
  }
  pthread_join(CASE == 5 ? beating : helper, 0);
}
// cverify --check deadlock -DCASE=0 => holds
// cverify --check deadlock -DCASE=1 => violated
// cverify --check deadlock -DCASE=1 --engine explicit --reduction none => violated
// cverify --check deadlock -DCASE=1 --engine bmc => violated
// cverify --check deadlock -DCASE=2 => holds
// cverify --check deadlock -DCASE=3 => violated
// cverify --check deadlock -DCASE=4 => violated
// cverify --check deadlock -DCASE=5 => holds
