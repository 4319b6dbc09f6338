/* pthread_once runs once, a key has a value in each thread, and a thread's end runs its clean-up. */
#include <assert.h>
#include <pthread.h>

pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_key_t key;
int keys_made, steps;

static void destroy(void *value) { *(int *)value = *(int *)value * 10 + 2; }
static void clean_up(void *value) { *(int *)value = 1; }

static void make_key(void) {
  keys_made++;
  pthread_key_create(&key, destroy);
}

static void *worker(void *unused) {
  pthread_once(&once, make_key);
  pthread_setspecific(key, &steps);
  pthread_cleanup_push(clean_up, &steps);
  pthread_exit(&keys_made);
  pthread_cleanup_pop(0);
}

int main(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, 0, worker, 0);
  pthread_once(&once, make_key);
  assert(keys_made == 1 && !pthread_getspecific(key) && !pthread_equal(thread, pthread_self()));
  pthread_join(thread, &result);
  assert(result == &keys_made && steps == STEPS);
}
// cverify -DSTEPS=12 => holds
// cverify -DSTEPS=1 --check assert => violated last_line=32
