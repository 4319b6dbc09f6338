// A transparent union is passed as its first member, so a pointer's type may name either.
#include <assert.h>
typedef union {
  int *whole;
  unsigned *positive;
#ifdef MIXED
  long address;
#endif
} number __attribute__((transparent_union));
union __attribute__((transparent_union)) word { int with_sign; unsigned without; };

static int of_union(number given) { return *given.positive; }
static int of_member(int *given) { return *given; }
static int is_large(union word given) { return given.without > 100; }

int main(void) {
  int seven = 7;
  int (*takes_member)(int *) = of_union, (*takes_union)(number) = of_member, (*takes_int)(int) = is_large;
  assert(takes_member(&seven) == SEVEN && takes_union(&seven) == 7 && of_union((unsigned *)&seven) == 7);
  assert(takes_int(-1) && !takes_int(100));
}
// cverify -DSEVEN=7 => holds
// cverify -DSEVEN=7 --data-model ilp32 => holds
// cverify -DSEVEN=8 --check assert => violated last_line=19
// cverify -DSEVEN=7 -DMIXED => error says=transparent
