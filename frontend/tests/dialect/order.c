/* Orders that C leaves open, each with the value that gcc gives it. */
#include <assert.h>

struct box { int value; } box;
static int x, cells[2], others[2], *pointer, (*chosen)(int, int);
static char narrow;

static int first(int a, int b) { return a; }
static int second(int a, int b) { return b; }
static int set(int *target) { *target = 1; return 0; }

static int change(void) {
  x = narrow = box.value = 1, pointer = others, chosen = second;
  return 0;
}

#define AFRESH(condition) \
  (x = narrow = box.value = cells[0] = cells[1] = 0, others[0] = 9, pointer = cells, chosen = first, assert(condition))

int main(void) {
  AFRESH(x * 2 + change() == 0);
  AFRESH((cells[0] = x - change()) == 0);
  AFRESH(x << change() == 0);
  AFRESH(box.value + change() == 0);
  AFRESH(narrow + change() == 0);
  AFRESH(x + change() == 1);
  AFRESH(x > change());
  AFRESH(change() + x * 2 == 2);
  AFRESH(pointer[change()] == 0);
  AFRESH(box.value + (cells[0] ? 5 : change()) == 0);

  AFRESH(second(change(), x) == 0);
  AFRESH(first(x, change()) == 1);
  AFRESH(chosen(3, change()) == 3);

  AFRESH((cells[x] = first(5, 0), cells[0] == 5));
  AFRESH((cells[1] = 7, cells[x] = change(), cells[1] == 7));
  AFRESH((cells[x] = change() + 5, cells[1] == 5));
  AFRESH((cells[change()] = x, cells[0] == 1));
  AFRESH((cells[change()] = x * 2, cells[0] == 0));
  AFRESH((cells[x] += change() + 5, cells[1] == 5));
  AFRESH((x += change()) == 1);

  x = 0;
  int list[] = {x, x * 2, change(), x};
  assert(list[0] == 0 && list[1] == 0 && list[3] == 1);

  int local = 0, *later = &x;
  for (int round = 0; round < 2; round++) {
    assert(local * 2 + set(later) == 0);
    later = &local;
  }
  int own = 0;
  assert(own * 2 + ({ own = 1; 0; }) == 0);
  return 0;
}
