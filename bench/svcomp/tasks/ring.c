/* The index stays in the ring, but the ring is never freed. */
#include <stdlib.h>
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

int main(void) {
  char *ring = malloc(8);
  unsigned head = 0;
  while (__VERIFIER_nondet_int()) {
    ring[head] = 1;
    head = head == 7 ? 0 : head + 1;
  }
  if (head > 7) reach_error();
  return 0;
}
