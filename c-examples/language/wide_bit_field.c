// gcc computes with a bit-field that is wider than int in the field's own width.
#include <assert.h>

struct { unsigned long long ticks : 40, fewer : 33; long long offset : 40; } timer = {0xffffffffff, 0x1ffffffff, -1};

int main(void) {
  assert(timer.ticks + 1 == 0 && timer.ticks + 1ULL == 1ULL << 40 && timer.ticks == -1);
  assert(timer.ticks << 8 == 0xffffffff00 && ~timer.ticks == 0 && -timer.ticks == 1);
  assert(timer.fewer + 1 == 0 && timer.fewer + timer.ticks == 0x1fffffffe && (timer.ticks + 2) / 2 == 0);
  assert(timer.offset < 1U && timer.offset < timer.fewer && timer.offset == timer.ticks);
#ifdef BUG
  assert(timer.ticks + 1 != 0);
#endif
}
// cverify --check assert => holds
// cverify --check assert --data-model ilp32 => holds
// cverify --check assert -DBUG => violated
