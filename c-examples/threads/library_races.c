/* fwrite reads every byte of its buffer, and pthread_join's store of the result is not atomic. */
#include <pthread.h>
#include <stdio.h>
char buffer[8];
void *results[2];

void *idle(void *argument) { return argument; }

void *join_into(void *result) {
  pthread_t thread;
  pthread_create(&thread, 0, idle, 0);
  pthread_join(thread, result);
  return 0;
}

void *fill(void *result) {
  buffer[BYTE] = 1;
  return join_into(result);
}

void *print(void *result) {
  fwrite(buffer, 1, 4, stdout);
  return join_into(result);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, fill, &results[0]);
  print(&results[SLOT]);
  pthread_join(thread, 0);
}
// cverify --check race -DBYTE=4 -DSLOT=1 => holds
// cverify --check race -DBYTE=1 -DSLOT=1 => violated
// cverify --check race -DBYTE=4 -DSLOT=0 => violated
