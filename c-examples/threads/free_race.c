/* Freeing a block writes it, so it races with a read that nothing orders before it. */
#include <pthread.h>
#include <stdlib.h>
struct job { int id, size; };

void *work(void *job) { return (void *)(long)((struct job *)job)->size; }

int main(void) {
  struct job *jobs[N];
  pthread_t thread;
  for (int i = 0; i < N; i++) jobs[i] = calloc(1, sizeof(struct job));
  pthread_create(&thread, 0, work, jobs[0]);
  if (JOIN) pthread_join(thread, 0);
  free(jobs[N - 1]);
#ifdef ONCE
  struct job *single = calloc(1, sizeof *single);
  pthread_create(&thread, 0, work, single);
  free(single);
#endif
}
// cverify --check race --malloc never-fails -DN=1 -DJOIN=0 => violated
// cverify --check race --malloc never-fails -DN=1 -DJOIN=1 => holds
// cverify --check race --malloc never-fails -DN=2 -DJOIN=0 => holds
// cverify --check race --malloc never-fails -DN=1 -DJOIN=1 -DONCE => violated
