// One run lists every place that is not modelled, and --stub gets past each.
#include <assert.h>
#include <unistd.h>

static inline int trap(int number) {
  __asm__ volatile("int $0x80" : "+a"(number) : : "memory");
  return number;
}

static unsigned leading_zeros(unsigned word) {
  __asm__("lzcnt %0, %0" : "+r"(word));
  return word;
}

int main(void) {
  int result = trap(20);
  if (fork() == 0) result = 0;
#ifdef COUNTS
  assert(leading_zeros(1) == 31);
#endif
  return result;
}
// cverify => error says=gaps.c:17 says=--stub
// cverify --stub trap => error says=fork
// cverify --stub trap,fork => holds assumes=trap
// cverify --stub trap,fork -DCOUNTS --check assert => unknown reason=assembly
// cverify --stub trapp => error says=trapp
