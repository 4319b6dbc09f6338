/* Each kind of lock excludes, and the locking check knows who holds it. */
#include <pthread.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_spinlock_t spin;
int shared;

#if KIND == 1
#define LOCK() pthread_mutex_lock(&mutex)
#define UNLOCK() pthread_mutex_unlock(&mutex)
#elif KIND == 2
#define LOCK() pthread_spin_lock(&spin)
#define UNLOCK() pthread_spin_unlock(&spin)
#else
#define LOCK() (KIND == 3 ? pthread_rwlock_wrlock(&rwlock) : pthread_rwlock_rdlock(&rwlock))
#define UNLOCK() pthread_rwlock_unlock(&rwlock)
#endif

static void *worker(void *unused) {
  if (FAULT != 1) LOCK();
  shared++;
  if (FAULT != 2) UNLOCK();
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
  LOCK();
  pthread_create(&thread, 0, worker, 0);
  shared++;
  if (FAULT != 1) UNLOCK();
  pthread_join(thread, 0);
}
// cverify -DKIND=1 -DFAULT=0 => holds
// cverify -DKIND=2 -DFAULT=0 => holds
// cverify -DKIND=3 -DFAULT=0 => holds
// cverify -DKIND=4 -DFAULT=0 --check locking,deadlock => holds
// cverify -DKIND=4 -DFAULT=0 --check race => violated reason=shared
// cverify -DKIND=1 -DFAULT=1 --check locking => violated last_line=23
// cverify -DKIND=2 -DFAULT=1 --check locking => violated last_line=23
// cverify -DKIND=3 -DFAULT=1 --check locking => violated last_line=23
// cverify -DKIND=4 -DFAULT=1 --check locking => violated last_line=23
// cverify -DKIND=1 -DFAULT=2 --check locking => violated reason=ends
