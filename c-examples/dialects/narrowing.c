// wrap and conversion are checked only when asked for. A cast says that a conversion is meant.
#include <stdint.h>
#include <string.h>

extern uint32_t __VERIFIER_nondet_uint(void);

int main(void) {
  char line[8] = "abcdefg";
  uint32_t length = __VERIFIER_nondet_uint();
  if (length > LIMIT) return 0;
  uint8_t stored = length, cut = (uint8_t)(length << 4);
  MOVE(line, line + 2, 3);
  return length * 4 + 8 > stored + (unsigned)cut;
}
// cverify -DLIMIT=255 -DMOVE=memmove --check wrap,conversion,memory => holds
// cverify -DLIMIT=256 -DMOVE=memmove --check conversion => violated last_line=11
// cverify -DLIMIT=0x3ffffffd -DMOVE=memmove --check wrap => holds
// cverify -DLIMIT=0x3ffffffe -DMOVE=memmove --check wrap => violated reason=addition
// cverify -DLIMIT=0x7fffffff -DMOVE=memmove => holds
// cverify -DLIMIT=255 -DMOVE=memcpy --check memory => violated reason=overlap
