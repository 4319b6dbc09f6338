// Only a second context sets `ready`, so a bound of one cuts off every run that decides an eventuality.
#include <pthread.h>

int ready;

void *prepare(void *unused) {
  ready = 1;
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, prepare, 0);
  while (!ready) {
  }
  return 0;
}
// cverify --ltl 'G F !ready' => violated
// cverify --ltl 'G F !ready' --contexts 1 => unknown reason=contexts
// cverify --spec 'AG EF !ready' --contexts 1 --engine explicit => unknown reason=contexts
// cverify --ltl 'F ready' --contexts 20 => holds
