/* container_of through an integer agrees with pointer arithmetic, also before a list's head and before null. */
#include <assert.h>
#include <stdint.h>
struct link { struct link *next; };
struct node { long value; struct link link; };
uintptr_t offset = sizeof(long);
#if CASE == 1
#define ENTRY(p) ((struct node *)((uintptr_t)(p) - sizeof(long)))
#else
#define ENTRY(p) ((struct node *)((uintptr_t)(p) - offset))
#endif
extern struct link head;
struct node only = {1, {&head}};
struct link head = {&only.link};

int main(void) {
  long sum = 0;
  struct node *p;
  for (p = ENTRY(head.next); &p->link != &head; p = ENTRY(p->link.next)) sum += p->value;
  assert(sum == SUM);
  only.link.next = 0;
  for (p = ENTRY(head.next); &p->link != 0; p = ENTRY(p->link.next)) sum--;
  assert(sum == 0);
#if CASE == 2
  char *before = (char *)&head - 8;
  assert((uintptr_t)before + 8 == (uintptr_t)&head && (uintptr_t)before < (uintptr_t)&head);
  assert((uintptr_t)p == -offset);
#endif
}
// cverify --check assert,memory -DCASE=1 -DSUM=1 => holds
// cverify --check assert -DCASE=1 -DSUM=0 => violated last_line=20
// cverify --check assert,memory -DCASE=2 -DSUM=1 => holds
// cverify --check assert -DCASE=2 -DSUM=0 => violated last_line=20
// cverify --check assert,memory -DCASE=2 -DSUM=1 --data-model ilp32 => holds
