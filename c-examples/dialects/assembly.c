// The usual atomics in assembly mean what the instructions do.
#include <assert.h>
#include <pthread.h>

static int lock, counter, total;

#if defined __x86_64__
#ifdef BUG
#define LOCK ""
#else
#define LOCK "lock; "
#endif
static int try_lock(void) {
  int seen = 0;
  unsigned char is_equal;
  __asm__ volatile(LOCK "cmpxchgl %3, %1; sete %0" : "=q"(is_equal), "+m"(lock), "+a"(seen) : "r"(1) : "memory");
  return is_equal;
}
static void unlock(void) { __asm__ volatile("movl $0, %0" : "=m"(lock) : : "memory"); }
static void add(int amount) { __asm__ volatile(LOCK "xaddl %0, %1" : "+r"(amount), "+m"(total) : : "memory"); }
#else
#ifdef BUG
#define RELEASE "str"
#else
#define RELEASE "stlr"
#endif
static int try_lock(void) {
  int seen, failed = 1;
  __asm__ volatile("ldaxr %w0, %2\n cbnz %w0, 1f\n stxr %w1, %w3, %2\n1:" : "=&r"(seen), "+r"(failed), "+Q"(lock) : "r"(1) : "memory");
  return !failed;
}
static void unlock(void) { __asm__ volatile(RELEASE " wzr, [%0]" : : "r"(&lock) : "memory"); }
static void add(int amount) {
  int sum, failed;
  __asm__ volatile("1: ldxr %w[sum], [%[at]]\n add %w[sum], %w[sum], %w[by]\n stxr %w[failed], %w[sum], [%[at]]\n cbnz %w[failed], 1b"
                   : [sum] "=&r"(sum), [failed] "=&r"(failed) : [at] "r"(&total), [by] "r"(amount) : "memory");
}
#endif

static void *work(void *unused) {
  while (!try_lock()) continue;
  counter++;
  unlock();
  add(5);
  return unused;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(other, 0);
  assert(counter == 2 && total == 10);
}
// cverify --check assert,race => holds
// cverify --check assert -DBUG --memory-model sc => violated
// cverify --target aarch64-linux-gnu --check assert,race => holds
// cverify --target aarch64-linux-gnu --check race -DBUG => violated
