/* The GNU forms, each with the value that gcc gives it. */
#include <assert.h>
#include <stddef.h>

static int cleaned, constructed;
static const int base = 3, doubled = 2 * base;
static int derived = doubled + 1;
static __thread int own = 4;
static void clean(int *value) { cleaned += *value; }
__attribute__((constructor)) static void construct(void) { constructed = 1; }
static int target(void) { return 9; }
int other_name(void) __attribute__((alias("target")));

static int classify(int value) {
  switch (value) {
  case 1 ... 5:
    value++;
    __attribute__((fallthrough));
  case 6:
    return value;
  default:
  }
  return -1;
}

static int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&add, &&twice};
  int total = 0;
  goto *handlers[*code++ - '0'];
add:
  total++;
  goto *handlers[*code++ - '0'];
twice:
  total *= 2;
  goto *handlers[*code++ - '0'];
stop:
  int result = total;
  return result;
}

#define FIRST_ABOVE(list, limit) \
  ({ __label__ found; int at; for (at = 0;; at++) if (list[at] > limit) goto found; found: at; })

static char aligned_global __attribute__((aligned(16)));
static struct __attribute__((packed)) { char first; int whole; char wide __attribute__((aligned(8))); } tight;

static const struct sample { int x, rest[2], bits : 2; } original = {1, {0, 6}, 3};
static struct sample copies[] = {[1] = original};
static int numbers[] = {original.rest[1], original.rest[0], original.bits};

static int sizes[] = {sizeof(struct once { int x; }), sizeof(enum single { ONLY = 2 })};

int main(void) {
  int calls = 0, price$ = 2, größe = 3;
  assert((++calls ?: 7) == 1 && (0 ?: 7) == 7 && calls == 1 && price$ * größe == 6);
  __auto_type wide = 1L << 20;
  typeof(wide) *pointer = &wide;
  assert(sizeof *pointer == sizeof(long) && __alignof__(wide) == sizeof(long));
  assert(__builtin_types_compatible_p(typeof(pointer), long *) && !__builtin_types_compatible_p(int, unsigned));
  assert(__builtin_choose_expr(sizeof(int) == 4, 1, (void)0) && __builtin_constant_p(3 * 4));
#ifdef __SIZEOF_INT128__
  unsigned __int128 square = (unsigned __int128)-1ul * -1ul;
  assert((unsigned long)(square >> 64) == -2ul && (unsigned long)square == 1);
#endif
  int table[8] = {[0 ... 3] = 1, [2] = 5, [6] = 2, 9};
  assert(table[1] == 1 && table[2] == 5 && table[4] == 0 && table[7] == 9);
  assert(FIRST_ABOVE(table, 1) == 2 && FIRST_ABOVE(table, 5) == 7);
  assert(classify(3) == 4 && classify(6) == 6 && classify(0) == -1 && interpret("112120") == 10);
  {
    __attribute__((cleanup(clean))) int guarded = 3;
    assert(cleaned == 0);
  }
  assert(cleaned == 3 && constructed && own++ == 4 && own == 5 && other_name() == 9);
  assert(derived == 7 && doubled == 6);
  __asm__ __volatile__("" ::: "memory");
  union number { int whole; char first; } number = (union number)0x1234;
  assert(number.first == 0x34 && sizeof(void) == 1 && 0b101 == 5 && '\e' == 27);
  unsigned bits = 0x00f0;
  assert(__builtin_clz(bits) == 24 && __builtin_ctz(bits) == 4 && __builtin_popcount(bits) == 4);
  assert(__builtin_bswap32(bits) == 0xf0000000 && __builtin_ffs(0) == 0 && __builtin_expect(bits, 0) == bits);
  int sum;
  unsigned char small;
  assert(__builtin_add_overflow(0x7fffffff, calls, &sum) && sum == -0x7fffffff - 1);
  assert(!__builtin_mul_overflow(15, 17, &small) && small == 255 && __builtin_sub_overflow(0, 1, &small));
  assert(__sync_fetch_and_add(&calls, 2) == 1 && __sync_bool_compare_and_swap(&calls, 3, 8) && calls == 8);
  int left = 1, right = 2;
  __asm__("" : "=r"(left), "=r"(right) : "0"(right), "1"(left));
  assert(left == 2 && right == 1);
  for (int round = 0; round < 2; round++) {
    int passes = round;
  top:
    if (passes)
      goto use;
    int kept = 7, *address = &kept;
    passes = 2;
    goto top;
  use:
    if (passes == 2)
      assert(kept == 7 && *address == 7);
    address = &kept;
    *address = 1;
  }
  _Alignas(8) char aligned_local;
  static _Alignas(32) char aligned_static;
  assert(__alignof__(aligned_global) == 16 && __alignof__(aligned_local) == 8 && __alignof__(aligned_static) == 32);
  assert(__alignof__(tight.whole) == 1 && __alignof__(tight.wide) == 8 && __alignof__(typeof(aligned_global)) == 1);
  int width = 3;
  typeof((char(*)[width++])table) rows = (void *)table;
  assert(sizeof *rows == 3 && width == 4);
  __real__ left = 5;
  assert(__real__ left == 5 && __imag__ right++ == 0 && right == 2 && sizeof __real__ small == 1);
  assert(sizeof(__imag__(_Complex double) 0) == sizeof(double));
  assert(!__builtin_constant_p((target(), 1)) && !__builtin_constant_p(left = 1) && __builtin_constant_p(0 && target()));
  assert(sizeof __builtin_strlen((char *)table) == sizeof(size_t) && sizeof *__builtin_strchr("a", 0) == 1);
  assert(sizeof __builtin_llabs(1) == 8 && sizeof __builtin_strcmp("a", "b") == sizeof(int));
  static union { long double value; unsigned short words[5]; } reals[] = {{0.0}, {1}, {-2.5L}};
  assert(reals[0].words[4] == 0 && reals[1].words[4] == 0x3fff && reals[1].words[3] == 0x8000);
  assert(reals[2].words[4] == 0xc000 && reals[2].words[3] == 0xa000 && reals[2].words[0] == 0);
  static const int three = 3;
  const int four = 4;
  static int product = three * four, *third = &numbers[three - 1];
  assert(product == 12 && third == numbers + 2);
  assert(copies[1].x == 1 && copies[1].rest[1] == 6 && copies[1].bits == -1 && copies[0].x == 0);
  assert(numbers[0] == 6 && numbers[1] == 0 && numbers[2] == -1);
  enum { LENGTH = __builtin_strlen("ab" "c\0d") };
  assert(LENGTH == 3);
  assert(sizes[0] == sizeof(struct once) && sizes[1] == sizeof(enum single) && ONLY == 2);
  assert(sizeof(struct sample){0}.rest[0] == sizeof(int) && sizeof(struct sample){0}.rest == 2 * sizeof(int));
  assert(__alignof__ aligned_global + 1 == 17 && __alignof__(tight).whole == 1 && __alignof__ -(short)1 == 4);
  return 0;
}
