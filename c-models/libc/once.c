enum { NOT_YET, RUNNING, DONE };

int pthread_once(int *state, void (*initialise)(void)) {
  __cverify_atomic_when(*state != RUNNING);
  _Bool first = *state == NOT_YET;
  if (first) *state = RUNNING;
  __VERIFIER_atomic_end();
  if (first) {
    initialise();
    __VERIFIER_atomic_begin();
    *state = DONE;
    __VERIFIER_atomic_end();
  }
  return 0;
}

void call_once(int *state, void (*initialise)(void)) { pthread_once(state, initialise); }
