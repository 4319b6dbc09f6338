/* The last thread to arrive flips the phase. It does so only after all of the round before have
   left, so one bit of phase is enough even when more than `count` threads use the barrier. */
struct barrier { unsigned count, arrived, leaving, phase; };
enum { SERIAL_THREAD = -1 };

int pthread_barrier_init(struct barrier *barrier, const void *attributes, unsigned count) {
  if (count == 0) return EINVAL;
  __VERIFIER_atomic_begin();
  barrier->count = count;
  barrier->arrived = 0;
  barrier->leaving = 0;
  barrier->phase = 0;
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_barrier_destroy(struct barrier *barrier) {
  __cverify_atomic_when(barrier->leaving == 0);
  __VERIFIER_atomic_end();
  return 0;
}

int pthread_barrier_wait(struct barrier *barrier) {
  __cverify_atomic_when(barrier->arrived + 1 < barrier->count || barrier->leaving == 0);
  unsigned phase = barrier->phase;
  _Bool last = barrier->arrived + 1 == barrier->count;
  if (last) {
    barrier->leaving = barrier->arrived;
    barrier->arrived = 0;
    barrier->phase = !phase;
  } else {
    barrier->arrived++;
  }
  __VERIFIER_atomic_end();
  /* POSIX lets any one thread be the serial one. This is glibc's choice. */
  if (last) return SERIAL_THREAD;
  __cverify_atomic_when(barrier->phase != phase);
  barrier->leaving--;
  __VERIFIER_atomic_end();
  return 0;
}
