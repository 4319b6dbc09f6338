// A block that only main's locals point to is lost when it returns. That ends the program, so no thread runs on.
#include <pthread.h>
#include <stdlib.h>
void *work(void *flag) { *(int *)flag = 1; return 0; }
int main(void) {
  int done = 0, *block = malloc(sizeof *block);
  pthread_t worker;
  if (THREADS) pthread_create(&worker, 0, work, &done);
  if (END == 1) free(block);
  if (END == 2) exit(0);
  return 0;
}
// cverify -DTHREADS=0 -DEND=0 --check memory => violated reason=lost
// cverify -DTHREADS=0 -DEND=2 --check memory => holds
// cverify -DTHREADS=1 -DEND=0 --check memory => violated reason=lost
// cverify -DTHREADS=1 -DEND=1 --check memory => holds
