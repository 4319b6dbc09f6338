/* Calls that share a static object race. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *other(void *unused) {
  time_t when = 0;
  char text[] = "a b", *rest;
  OTHER;
  return 0;
}

int main(void) {
  time_t when = 0;
  char text[] = "a b";
  pthread_t thread;
  pthread_create(&thread, 0, other, 0);
  MAIN;
  pthread_join(thread, 0);
}
// cverify --check race -DMAIN='gmtime(&when)' -DOTHER='localtime(&when)' => violated
// cverify --check race -DMAIN='gmtime(&when)' -DOTHER='ctime(&when)' => violated
// cverify --check race -DMAIN='strtok(text, " ")' -DOTHER='strtok(text, " ")' => violated
// cverify --check race -DMAIN='strtok(text, " ")' -DOTHER='strtok_r(text, " ", &rest)' => holds
// cverify --check race -DMAIN='strerror(1)' -DOTHER='strerror(2)' => violated
// cverify --check race -DMAIN='getenv("A")' -DOTHER='setenv("B", "1", 1)' => violated
// cverify --check race -DMAIN='getenv("A")' -DOTHER='getenv("A")' => holds
// cverify --check race -DMAIN='lrand48()' -DOTHER='srand48(1)' => violated
// cverify --check race -DMAIN='rand()' -DOTHER='rand()' => holds
