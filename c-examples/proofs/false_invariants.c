// Each case has a fault that hides behind something the abstract interpreter knows, so it must not prove any of them.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);

static pthread_t start(void *(*run)(void *), long argument) {
  pthread_t thread;
  pthread_create(&thread, 0, run, (void *)argument);
  return thread;
}

#if CASE == 1 // A pointer is copied on the one path that has written its object.
int value, *first, *second;

int main(void) {
  if (__VERIFIER_nondet_int()) {
    value = 5;
    first = &value;
  }
  int *seen = first;
  second = seen ? seen : second;
  assert(value == 5);
}
#elif CASE == 2 || CASE == 3 // A block is written and freed, and the next from the same place is published.
int *_Atomic published;
atomic_int go;

void *reader(void *unused) {
  while (CASE == 3 && !go) {}
  int *block = published;
  assert(!block || *block == 1);
  return unused;
}

int main(void) {
  if (CASE == 3) start(reader, 0);
  for (int round = 0; round < 2; round++) {
    int *block = calloc(1, sizeof *block);
    if (round == 1) {
      published = block;
      break;
    }
    *block = 1;
    if (CASE == 2) start(reader, 0);
    go = 1;
    free(block);
  }
  pthread_exit(0);
}
#elif CASE == 4 // A number turns out to be a pointer.
uintptr_t kept;

int main(void) {
  for (int round = 0; round < 2; round++) {
    int *block = malloc(sizeof *block);
    if (round == 0) {
      kept = ~(uintptr_t)block;
      kept = ~kept;
      if (kept != (uintptr_t)block) return 0;
    }
    assert(kept == (uintptr_t)block);
    free(block);
  }
}
#elif CASE == 5 // A thread finds its own name, though another of its kind has written before it.
_Atomic pthread_t owner;
int mark;

void *claim(void *is_active) {
  pthread_t self = pthread_self();
  int marks = __VERIFIER_nondet_int();
  if (!is_active) return 0;
  __VERIFIER_atomic_begin();
  owner = self;
  if (marks) mark = 1;
  __VERIFIER_atomic_end();
  if (marks) return 0;
  __VERIFIER_atomic_begin();
  assert(owner != self || mark == 0);
  __VERIFIER_atomic_end();
  return 0;
}

int main(void) {
  start(claim, 0), start(claim, 0), start(claim, 1), start(claim, 1);
  pthread_exit(0);
}
#else // Two threads from one place have neighbouring names.
void *idle(void *unused) { return unused; }

int main(void) {
  pthread_t before = 0, last = 0;
  for (int count = 0; count < 100; count++) {
    before = last;
    last = start(idle, 0);
  }
  assert(before + 1 != last);
}
#endif
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=1 => unknown
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=2 => unknown
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=3 => unknown
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=4 => unknown
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=5 => unknown
// cverify --check assert --engine absint --memory-model sc --malloc never-fails -DCASE=6 => unknown
// The faults lie in the interleavings, which is why the memory model is sc.
