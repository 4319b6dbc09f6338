/* Behind pthread_cleanup_push and pthread_cleanup_pop: a list through the callers' frames. */
struct cleanup { void (*routine)(void *); void *argument; struct cleanup *outer; };
static __thread struct cleanup *innermost;

void __cverify_cleanup_push(struct cleanup *cleanup, void (*routine)(void *), void *argument) {
  cleanup->routine = routine;
  cleanup->argument = argument;
  cleanup->outer = innermost;
  innermost = cleanup;
}

void __cverify_cleanup_pop(int execute) {
  struct cleanup *cleanup = innermost;
  innermost = cleanup->outer;
  if (execute) cleanup->routine(cleanup->argument);
}

void __cverify_on_pthread_exit(void) {
  while (innermost) __cverify_cleanup_pop(1);
}
