/* What a function without a body may do, and what a test for null says of its pointers. */
#include <assert.h>
struct node { struct node *next; int value; void (*read)(int *); };
struct node *first(void);
void later(void (*callback)(int *), int *context);
int count;
void bump(int *counter) { *counter = 1; }

int main(void) {
  struct node *node = first();
#if CASE == 1
  return node && node->next ? node->next->value : 0;
#elif CASE == 2
  return node ? node->next->value : 0;
#elif CASE == 3
  assert(node != (struct node *)1);
#elif CASE == 4
  if (node && (unsigned long)node->read > 4096) node->read(&count);
  assert(count == 0);
#else
  later(bump, &count);
  count = 0;
  assert(count == 0);
#endif
}
// cverify --check memory -DCASE=1 => holds
// cverify --check memory -DCASE=1 --data-model ilp32 => holds
// cverify --check memory -DCASE=2 => violated last_line=14
// cverify --check assert -DCASE=3 => violated last_line=16
// cverify --check assert -DCASE=4 => error says=--externals
// cverify --check assert -DCASE=4 --externals pure => holds
// cverify --check assert -DCASE=5 => violated last_line=23
// cverify --check assert -DCASE=5 --externals pure => holds
