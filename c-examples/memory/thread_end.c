/* A thread's locals and thread-local objects end with it, however it ends. */
#include <pthread.h>
#include <stdlib.h>
__thread void *cache;
__thread int own;
int *seen;
void quit(void *result) { pthread_exit(result); }
void *work(void *unused) {
  void *block = malloc(1);
  seen = &own;
  *seen = 1;
  if (CASE == 1) pthread_exit(0);
  if (CASE == 2) quit(0);
  if (CASE == 3) {
    cache = block;
    return 0;
  }
  quit(block);
  return 0;
}
int main(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, &result);
  if (CASE == 4) *seen = 2;
  seen = &own;
  *seen = 3;
  free(result);
}
// cverify --check memory -DCASE=0 => holds
// cverify --check memory -DCASE=1 => violated
// cverify --check memory -DCASE=2 => violated
// cverify --check memory -DCASE=3 => violated
// cverify --check memory -DCASE=4 => violated
