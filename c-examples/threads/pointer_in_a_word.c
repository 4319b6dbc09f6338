/* A block is shared once a block that points to it is, though the pointer lies in an atomic integer. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

struct inner { int value; };
struct outer { uintptr_t inner; };

static void *work(void *argument) {
  struct outer *outer = argument;
  ((struct inner *)__atomic_load_n(&outer->inner, __ATOMIC_SEQ_CST))->value = 2;
  return 0;
}

static void run(int starts) {
  struct inner *inner = malloc(sizeof *inner);
  struct outer *outer = calloc(1, sizeof *outer);
  if (!inner || !outer) return;
  __atomic_store_n(&outer->inner, (uintptr_t)inner, __ATOMIC_SEQ_CST);
  if (!starts) return;
  pthread_t thread;
  pthread_create(&thread, 0, work, outer);
  inner->value = 1;
  pthread_join(thread, 0);
}

int main(void) {
  for (int round = 0; round < 2; round++) run(round);
}

// cverify --check race => violated
// cverify --check race --engine absint => unknown
