/* What a second lock by the owner does depends on the mutex's kind. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>

#ifdef STATIC
pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
#else
pthread_mutex_t mutex;
#endif

static void *rival(void *unused) {
  assert(pthread_mutex_trylock(&mutex) == EBUSY);
  assert(pthread_mutex_timedlock(&mutex, &(struct timespec){0}) == ETIMEDOUT);
  assert(pthread_mutex_unlock(&mutex) == EPERM);
  return 0;
}

int main(void) {
#ifndef STATIC
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, KIND);
  pthread_mutex_init(&mutex, &attributes);
#endif
  pthread_mutex_lock(&mutex);
  int second = pthread_mutex_lock(&mutex);
  assert(second == (KIND == PTHREAD_MUTEX_ERRORCHECK ? EDEADLK : 0));
  if (second == 0) pthread_mutex_unlock(&mutex);
  pthread_t thread;
  pthread_create(&thread, 0, rival, 0);
  pthread_join(thread, 0);
  assert(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_destroy(&mutex) == 0);
}
// cverify --check deadlock -DKIND=PTHREAD_MUTEX_NORMAL => violated
// cverify -DKIND=PTHREAD_MUTEX_RECURSIVE => holds
// cverify -DKIND=PTHREAD_MUTEX_ERRORCHECK => holds
// cverify -DKIND=PTHREAD_MUTEX_RECURSIVE -DSTATIC => holds
// cverify -DKIND=PTHREAD_MUTEX_RECURSIVE -DSTATIC --data-model ilp32 => holds
