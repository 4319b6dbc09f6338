int pthread_mutex_init(void *, const int *), pthread_mutex_destroy(void *), pthread_mutex_lock(void *);
int pthread_mutex_trylock(void *), pthread_mutex_timedlock(void *, const void *), pthread_mutex_unlock(void *);
int pthread_cond_init(void *, const void *), pthread_cond_destroy(void *), pthread_cond_signal(void *);
int pthread_cond_broadcast(void *), pthread_cond_wait(void *, void *);
int pthread_cond_timedwait(void *, void *, const void *);

enum { THRD_SUCCESS, THRD_BUSY, THRD_ERROR, THRD_NOMEM, THRD_TIMEDOUT };
enum { MTX_RECURSIVE = 1 };
static const int recursive_attributes = 1;

static int status(int error) {
  return error == 0 ? THRD_SUCCESS : error == EBUSY ? THRD_BUSY : error == ETIMEDOUT ? THRD_TIMEDOUT : THRD_ERROR;
}

int mtx_init(void *mutex, int type) {
  return type & MTX_RECURSIVE ? pthread_mutex_init(mutex, &recursive_attributes) : pthread_mutex_init(mutex, 0);
}

void mtx_destroy(void *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(void *mutex) { return status(pthread_mutex_lock(mutex)); }
int mtx_trylock(void *mutex) { return status(pthread_mutex_trylock(mutex)); }
int mtx_timedlock(void *mutex, const void *deadline) { return status(pthread_mutex_timedlock(mutex, deadline)); }

int mtx_unlock(void *mutex) {
  int error = pthread_mutex_unlock(mutex);
  __cverify_fail_if(error != 0, "locking", "a thread unlocks a mutex that it does not hold");
  return status(error);
}

int cnd_init(void *condition) { return pthread_cond_init(condition, 0); }
void cnd_destroy(void *condition) { pthread_cond_destroy(condition); }
int cnd_signal(void *condition) { return pthread_cond_signal(condition); }
int cnd_broadcast(void *condition) { return pthread_cond_broadcast(condition); }
int cnd_wait(void *condition, void *mutex) { return status(pthread_cond_wait(condition, mutex)); }

int cnd_timedwait(void *condition, void *mutex, const void *deadline) {
  return status(pthread_cond_timedwait(condition, mutex, deadline));
}
