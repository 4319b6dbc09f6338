/* platform_create_bundle fails when its probe does, after that has run (drivers/base/platform.c). */
#include <linux/module.h>
#include <linux/platform_device.h>

static bool was_probed;

static int dial_probe(struct platform_device *device)
{
	WRITE_ONCE(was_probed, true);
	return -ENODEV;
}

static struct platform_driver dial_driver = { .driver.name = "dial" };

static int __init dial_init(void)
{
	struct platform_device *device = platform_create_bundle(&dial_driver, dial_probe, NULL, 0, NULL, 0);

	if (IS_ERR(device) && READ_ONCE(was_probed))
		BUG();
	return PTR_ERR_OR_ZERO(device);
}
module_init(dial_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert -DCVERIFY_PROBES=1 => violated last_line=20
