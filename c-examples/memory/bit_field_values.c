// With threads a store to a bit-field rewrites its neighbours, and must leave them as they were.
#include <assert.h>
#include <pthread.h>

struct __attribute__((packed)) flags { char tag; unsigned low : 3, : 2; long long wide : 62; int high : 9; char end; };
static struct flags table[2];

static void *work(void *argument) {
  struct flags *flags = argument;
  flags->low = 5;
  flags->high = -3;
  flags->wide = -0x123456789abcdef;
  flags->low += 4;
  return 0;
}

int main(void) {
  pthread_t worker;
  int index = 1;
  pthread_create(&worker, 0, work, &table[1]);
  table[1].tag = table[1].end = 7;
  table[0].high = 1;
#ifdef BUG
  int early = table[1].high;
#endif
  pthread_join(worker, 0);
  table[index].high--;
  assert(table[1].low == 1 && table[1].wide == -0x123456789abcdef && table[1].high == -4 && table[1].end == 7);
}
// cverify => holds
// cverify --check race -DBUG => violated
