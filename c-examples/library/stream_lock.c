/* flockfile is a lock. */
#include <pthread.h>
#include <stdio.h>

static int lines;

static void *report(void *unused) {
  flockfile(STREAM);
  printf("%d\n", lines++);
  funlockfile(STREAM);
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, report, 0);
  flockfile(stdout);
  lines++;
  funlockfile(stdout);
  pthread_join(thread, 0);
}
// cverify -DSTREAM=stdout => holds
// cverify --check race -DSTREAM=stderr => violated
