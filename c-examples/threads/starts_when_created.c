/* A thread sees what its creator wrote before it began, and cannot begin earlier. */
#include <assert.h>
#include <pthread.h>
extern int __VERIFIER_nondet_int(void);
int key, begun;
void *worker(void *unused) {
  begun = 1;
  assert(key != WRONG);
  return unused;
}
int main(void) {
  pthread_t thread;
  key = __VERIFIER_nondet_int() | 1;
  assert(!begun);
  pthread_create(&thread, 0, worker, 0);
  pthread_join(thread, 0);
}
// cverify --engine bmc --check assert -DWRONG=0 => holds
// cverify --engine bmc --check assert -DWRONG=123457 => violated last_line=8
