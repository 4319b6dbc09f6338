/* The number of handlers that C guarantees. */
enum { MAX_HANDLERS = 32 };
static void (*handlers[MAX_HANDLERS])(void);
static unsigned registered;

int atexit(void (*handler)(void)) {
  __VERIFIER_atomic_begin();
  if (registered == MAX_HANDLERS) __cverify_unsupported("registering more than 32 atexit handlers");
  else handlers[registered++] = handler;
  __VERIFIER_atomic_end();
  return 0;
}

void __cverify_on_exit(void) {
  for (;;) {
    void (*handler)(void) = 0;
    __VERIFIER_atomic_begin();
    if (registered > 0) handler = handlers[--registered];
    __VERIFIER_atomic_end();
    if (!handler) return;
    handler();
  }
}

void __cverify_on_main_thread_exit(void) {
  __cverify_unsupported("atexit in a program whose main thread calls pthread_exit");
}
