// A thread that is created detached cannot be joined.
#include <pthread.h>

static void *work(void *unused) { return unused; }

int main(void) {
  pthread_t worker;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, STATE);
  pthread_create(&worker, &attributes, work, 0);
  pthread_join(worker, 0);
}
// cverify -DSTATE=PTHREAD_CREATE_JOINABLE => holds
// cverify --check locking -DSTATE=PTHREAD_CREATE_DETACHED => violated last_line=12
