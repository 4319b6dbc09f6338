// Store buffering lets both threads miss the other's flag. Then each takes its locks in its own order, or frees the block.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int wants[2];
static pthread_mutex_t locks[2];
static int *block;

static void *contend(void *argument) {
  long self = (long)argument;
  atomic_store_explicit(&wants[self], 1, ORDER);
  if (atomic_load_explicit(&wants[1 - self], ORDER)) return 0;
#ifdef FREES
  free(block);
#else
  pthread_mutex_lock(&locks[self]);
  pthread_mutex_lock(&locks[1 - self]);
  pthread_mutex_unlock(&locks[1 - self]);
  pthread_mutex_unlock(&locks[self]);
#endif
  return 0;
}

int main(void) {
  pthread_t first, second;
  block = malloc(sizeof *block);
  pthread_create(&first, 0, contend, (void *)0);
  pthread_create(&second, 0, contend, (void *)1);
  pthread_join(first, 0);
  pthread_join(second, 0);
}
// cverify --check deadlock -DORDER=memory_order_seq_cst => holds
// cverify --check deadlock -DORDER=memory_order_relaxed => violated reason=deadlock
// cverify --check deadlock -DORDER=memory_order_relaxed --memory-model sc => holds
// cverify --check access -DFREES -DORDER=memory_order_relaxed => violated reason=twice
// cverify --check termination -DORDER=memory_order_relaxed => unknown reason=weaker
