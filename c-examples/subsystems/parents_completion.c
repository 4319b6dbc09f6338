/* Another module may complete what lies in its own struct, so the code after the wait is not dead. */
#include <linux/completion.h>
#include <linux/mfd/wm8350/core.h>
#include <linux/module.h>

static struct wm8350 parent;

static int __init sampler_init(void)
{
	init_completion(&parent.auxadc_done);
	wait_for_completion(&parent.auxadc_done);
	BUG_ON(parent.auxadc_done.done < 5);
	return 0;
}
module_init(sampler_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert => unknown reason=guess
