/* Each value follows from C23, or from gcc's manual for the nested functions. */
#include <assert.h>
#include <stdckdint.h>
#include <stddef.h>

constexpr int width = 1'2;
constexpr double half = 1.0 / 2;
typedef enum colour : unsigned char { RED, BLUE = 255 } colour;
static_assert(sizeof(colour) == 1 && sizeof(BLUE) == 1 && sizeof(_BitInt(width)) == 2 && sizeof(true) == 1);
static double quarter = half * half;

static int apply(int (*function)(int), int value) { return function(value); }

static int nested(int base) {
  int calls = 0;
  auto int is_odd(int);
  int is_even(int n) { return calls++, n == 0 || is_odd(n - 1); }
  int is_odd(int n) { return n != 0 && is_even(n - 1); }
  int shifted(int n) { return n + base; }
  return apply(shifted, is_even(4)) * calls;
}

static int search(int length, int wanted) {
  __label__ found;
  int items[length], tried = 0;
  void visit(int index) {
    if (tried++, items[index] == wanted) goto found;
  }
  for (int index = 0; index < length; index++) items[index] = 2 * index, visit(index);
  return -1;
found:
  return tried;
}

static void members_of_variable_length(int length) {
  struct record { char name[length]; int value; char tail; } one, two;
  length = 100;
  one.name[4] = 'x', one.value = 7;
  two = one;
  assert(sizeof one == 16 && offsetof(struct record, tail) == 12 && two.value == 7 && two.name[4] == 'x');
}

int main() {
  auto ratio = 1.5f;
  constexpr int rows = width / 4;
  const int *address = &rows, grid[rows] = {};
  typeof_unqual(grid[0]) cell = *address;
  assert(sizeof ratio == 4 && ++cell == 4 && grid[2] == 0 && quarter == 0.25 && address != nullptr);

  signed _BitInt(5) small = 15;
  unsigned _BitInt(70) large = 1;
  small = (_BitInt(5))(small + 1);
  large <<= 69;
  assert(small == -16 && large + large == 0 && (unsigned _BitInt(3))7 + (unsigned _BitInt(3))2 == 1);

  unsigned char sum;
  assert(ckd_add(&sum, 200, 100) && sum == 44 && !ckd_mul(&sum, 15, 17));
  assert(nested(9) == 30 && nested(1) == 6);
  assert(search(5, 4) == 3 && search(5, 3) == -1);
  members_of_variable_length(5);
}
