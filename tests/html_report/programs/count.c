#include <assert.h>
#include <pthread.h>
int count; /* </script><img src=x> <!-- &amp; */
void *work(void *unused) {
  while (count < 5000)
    count++;
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  while (__VERIFIER_nondet_bool()) {}
  pthread_join(thread, 0);
  assert(count != 5000);
}
