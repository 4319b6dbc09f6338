/* Freeing a block races with an access to any of its elements, and with none of another block. */
#include <pthread.h>
#include <stdlib.h>

void *work(void *table) { return (void *)(long)((int *)table)[INDEX]; }

int main(void) {
  int *tables[2];
  pthread_t thread;
  for (int i = 0; i < 2; i++) tables[i] = calloc(100, sizeof(int));
  for (int i = 0; i < 100; i += 3) tables[0][i] = 1;
  pthread_create(&thread, 0, work, tables[0]);
  free(tables[FREED]);
  pthread_join(thread, 0);
}
// cverify --check race --malloc never-fails -DINDEX=99 -DFREED=0 --assume-defined => violated
// cverify --check race --malloc never-fails -DINDEX=99 -DFREED=1 => holds
