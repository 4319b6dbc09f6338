// A lock-free stack. Its nodes are plain data, which the releasing push and the acquiring pop hand over.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

struct node {
  int value, twice;
  struct node *next;
};

static struct node *_Atomic top;
static atomic_int done;

static void *push(void *unused) {
  struct node *node = malloc(sizeof *node);
  if (!node) return unused;
  node->value = __VERIFIER_nondet_int() % 1000;
  node->twice = 2 * node->value;
  node->next = atomic_load_explicit(&top, memory_order_relaxed);
#if FAULT == 2 // Another push may come in between, and its node is lost.
  atomic_store_explicit(&top, node, memory_order_release);
#else
  while (!atomic_compare_exchange_weak_explicit(&top, &node->next, node,
                                                FAULT == 1 ? memory_order_relaxed : memory_order_release,
                                                memory_order_relaxed)) {
  }
#endif
  return unused;
}

static void drain(void) {
  for (struct node *node = atomic_exchange_explicit(&top, 0, memory_order_acquire), *next; node; node = next) {
    assert(node->twice == 2 * node->value);
    next = node->next;
    free(node);
  }
}

int main(void) {
  pthread_t first, second;
  pthread_create(&first, 0, push, 0);
  pthread_create(&second, 0, push, 0);
  drain();
  pthread_join(first, 0);
  pthread_join(second, 0);
  drain();
  done = 1;
}
// cverify -DFAULT=0 => holds
// cverify -DFAULT=1 --check race => violated reason=node->
// cverify -DFAULT=1 --check race --memory-model tso => holds
// cverify -DFAULT=2 --check leak --engine graphs => violated
