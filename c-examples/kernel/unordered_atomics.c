/* atomic_set and set_bit order nothing (Documentation/atomic_t.txt), so the flag may be seen before the message. */
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/bug.h>
#include <linux/module.h>

static atomic_t message;
static unsigned long flags;

void sender(void) {
  atomic_set(&message, 1);
  set_bit(0, &flags);
}

void receiver(void) {
  if (test_bit(0, &flags)) BUG_ON(!atomic_read(&message));
}
MODULE_LICENSE("GPL");
// cverify --env linux --thread sender --thread receiver --check assert => violated
// cverify --env linux --thread sender --thread receiver --check assert --memory-model sc => holds
// with headers: cverify --thread sender --thread receiver --check assert => unknown reason=weaker
