/* The corners of C11. */
#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef int T;
typedef struct { short x, y; } point;
enum colour { RED = -1, GREEN, BLUE = 1 << 8 };
static const char *const names[] = {[2] = "two" "!", [0] = "zero"};
static struct { point corner[2]; union { int tag; char bytes[4]; }; } box = {.corner[1].y = 4, 0x0102};
static int *inside = &(int[]){1, 2, 3}[1];
_Static_assert(sizeof names / sizeof *names == 3, "the last designator gives the length");

static int hide(int T) { return T * 2; }
static point moved(point at) { return (point){at.x + 1, .y = at.y}; }
static int (*choose(int (*function)(int)))(int) { return function; }
static int counter(void) { static int count = 5; return count++; }

static long sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long total = va_arg(list, point).y;
  while (count--) total += va_arg(list, int);
  total += va_arg(list, long long) >> 32;
  va_end(list);
  return total;
}

static int duff(int count) {
  int done = 0, rounds = (count + 1) / 2;
  switch (count % 2) {
  case 0: do { done++;
  case 1: done++; } while (--rounds > 0);
  }
  return done;
}

int main(void) {
  unsigned char byte = 200;
  signed char negative = -1;
  assert(byte + byte == 400 && (byte += 100) == 44 && negative == -1 && (unsigned)negative == UINT_MAX);
  assert(!(negative < 1u) && -7 / 2 == -3 && -7 % 2 == -1 && negative >> 1 == -1 && (bool)256 == 1);
  assert(sizeof 2147483648 == 8 && sizeof 0x80000000 == 4 && sizeof 'a' == 4 && '\377' == -1);
  assert(_Generic(byte + 0, int: 1, default: 0) && _Generic("", char *: 1, default: 0) && RED < GREEN);
  assert(sizeof u"ab" == 6 && L"é"[0] == 0xe9 && sizeof "é" == 3 && names[2][3] == '!' && !names[1]);
  assert(box.corner[1].y == 4 && box.bytes[0] == 2 && box.corner[0].x == 0 && inside[1] == 3);
  point start = {1, 2}, end = moved(moved(start));
  assert(start.x == 1 && end.x == 3 && moved(end).y == 2 && choose(hide)(4) == 8);
  assert(sum(2, end, byte, negative, 3LL << 32) == 48 && duff(5) == 5 && duff(4) == 4);
  assert(counter() == 5 && counter() == 6 && sizeof counter() == 4 && counter() == 7);
  int rows = 2, grid[rows][rows + 1];
  rows = 9;
  grid[1][2] = 6;
  assert(sizeof grid == 6 * sizeof(int) && *(&grid[0][0] + 5) == 6 && 2[grid[1]] == 6);
  double mean = (double)byte / rows; /* Never tested, so its value does not matter. */
  assert(sizeof mean == 8 && -1.5 * 2 == -3.0 && (int)2.9 == 2 && !0.0);
  atomic_int shared = 1;
  int expected = 0;
  shared += 2;
  assert(!atomic_compare_exchange_strong(&shared, &expected, 7) && expected == 3 && atomic_load(&shared) == 3);
  assert((int *)(uintptr_t)&rows == &rows && __func__[0] == 'm' && (rows = 1, rows + 1) == 2);
  return 0;
}
