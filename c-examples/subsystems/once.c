/* The first DO_ONCE_LITE always acts, so the divisor is set. The flag is not kept, so that is a guess and no violation. */
#include <linux/module.h>
#include <linux/once_lite.h>

static int divisor;

static void once_prepare(void)
{
	divisor = 100;
}

static int __init once_init(void)
{
	DO_ONCE_LITE(once_prepare);
	return 100 / divisor - 1;
}
module_init(once_init);

MODULE_DESCRIPTION("An example of work that is done once");
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check overflow --timeout 8 => unknown reason=once
