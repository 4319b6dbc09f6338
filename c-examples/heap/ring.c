/* A circular list whose members may own a buffer. Those that are marked as full always do. */
#include <assert.h>
#include <stdlib.h>
extern int __VERIFIER_nondet_int(void);

struct slot { struct slot *next; int *buffer; int full; };

int main(void) {
  struct slot *head = malloc(sizeof *head), *slot = 0;
  if (!head) return 0;
  head->next = head;
  while (__VERIFIER_nondet_int()) {
    slot = malloc(sizeof *slot);
    if (!slot) break;
    slot->buffer = malloc(sizeof(int));
    slot->full = 0;
    if (slot->buffer) slot->full = 1;
    slot->next = head->next;
    head->next = slot;
  }
  while (head->next != head) {
    slot = head->next;
    head->next = slot->next;
    assert(!slot->full || slot->buffer);
#ifndef BUG
    free(slot->buffer);
#endif
    free(slot);
  }
  free(head);
  return 0;
}
// cverify --check assert,memory => holds
// cverify --check memory -DBUG => violated
