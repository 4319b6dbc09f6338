/* The kernel has no more processors than a mask has bits (kernel/smp.c). */
#include <linux/cpumask.h>
#include <linux/module.h>

static int __init count_init(void)
{
	BUG_ON(nr_cpu_ids == 0 || nr_cpu_ids > 8 * sizeof(struct cpumask));
	return 0;
}
module_init(count_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert => holds
