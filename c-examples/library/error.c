/* glibc's `error` returns only if its status is 0. */
#include <assert.h>
#include <error.h>
#include <strings.h>

int main(void) {
  error(STATUS, 0, "bit %d", ffsll(1LL << 40));
  assert(ffsl(8) != 4);
}
// cverify --check assert -DSTATUS=1 => holds
// cverify --check assert -DSTATUS=0 => violated
