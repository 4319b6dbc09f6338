/* A block is lost with the last pointer to it, wherever that was kept. */
#include <stdint.h>
#include <stdlib.h>
struct node { struct node *next; };

int main(void) {
  struct node *first = malloc(sizeof *first), *second = malloc(sizeof *second);
  first->next = second;
  second->next = first;
  second = 0;
  if (FAULT == 1) first = 0;
  if (first) free(first->next);
  free(first);

  union { void *pointer; char bytes[8]; } cell = {malloc(1)};
  cell.bytes[0] |= 0;
  uintptr_t number = (uintptr_t)cell.pointer;
  cell.pointer = 0;
  free((void *)number);
  if (FAULT == 2) {
    void *forgotten = malloc(1);
  }
  return 0;
}
// cverify --check memory --malloc never-fails -DFAULT=0 => holds
// cverify --check memory --malloc never-fails -DFAULT=0 --data-model ilp32 => holds
// cverify --check memory --malloc never-fails -DFAULT=1 => violated reason=lost
// cverify --check memory --malloc never-fails -DFAULT=2 => violated reason=lost
