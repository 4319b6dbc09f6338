/* An arbitrary _Bool is 0 or 1, wherever it comes from. */
#include <assert.h>
_Bool is_ready(void);

int check(_Bool given) {
  _Bool unset, returned = is_ready();
  assert(given + unset + returned <= MOST);
  return 0;
}
// cverify --entry check --check assert -DMOST=3 => holds
// cverify --entry check --check assert -DMOST=2 => violated
