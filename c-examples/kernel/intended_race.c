// data_race() marks a read that may race, and excuses no other.
#include <linux/module.h>

static unsigned long sent, seen, dropped;

void transmit(void) { sent = 1, dropped = 1; }

void show(void) {
  seen = data_race(sent);
#ifdef FAULT
  seen += dropped;
#endif
}
MODULE_LICENSE("GPL");
// cverify --env linux --thread transmit --thread show --check race => holds
// cverify --env linux --thread transmit --thread show --check race -DFAULT => violated reason=dropped
