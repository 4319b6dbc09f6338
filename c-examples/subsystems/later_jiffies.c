/* Time does not run backwards from one thread to another. */
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/workqueue.h>

static unsigned long stamp;

static void check(struct work_struct *work) { BUG_ON(time_before(jiffies, stamp)); }
static DECLARE_WORK(checker, check);

static int __init stamp_init(void)
{
	stamp = jiffies;
	schedule_work(&checker);
	flush_work(&checker);
	return 0;
}
module_init(stamp_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert => holds
