// Release and acquire add no run here, so what holds of the interleavings holds under RC11, temporal properties too.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int ready, answered;
static int question, answer;

static void *serve(void *unused) {
  while (!atomic_load_explicit(&ready, memory_order_acquire)) {}
  answer = question + 1;
  atomic_store_explicit(&answered, 1, ORDER);
  return unused;
}

int main(void) {
  pthread_t server;
  pthread_create(&server, 0, serve, 0);
  question = 41;
  atomic_store_explicit(&ready, 1, memory_order_release);
  while (!atomic_load_explicit(&answered, memory_order_acquire)) {}
  while (answer != 42) {}
  pthread_join(server, 0);
}
// cverify --check termination --ltl 'G (answered -> answer == 42)' -DORDER=memory_order_release => holds
// cverify --ltl 'G (answered -> answer == 42)' -DORDER=memory_order_relaxed => unknown reason=sequential
