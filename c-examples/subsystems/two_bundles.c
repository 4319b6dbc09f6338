/* platform_create_bundle returns the device that it has made, once that is probed with the data (drivers/base/platform.c).
 *
 * -DFAULT=1  it takes the two devices for one
 */
#include <linux/module.h>
#include <linux/platform_device.h>

static int dial_probe(struct platform_device *device)
{
	int *steps = dev_get_platdata(&device->dev);

	platform_set_drvdata(device, steps);
	return 0;
}

static struct platform_driver coarse_driver = { .driver.name = "coarse" }, fine_driver = { .driver.name = "fine" };

static int __init dial_init(void)
{
	int few = 4, many = 64;
	struct platform_device *fine, *coarse = platform_create_bundle(&coarse_driver, dial_probe, NULL, 0, &few, sizeof(few));

	if (IS_ERR(coarse))
		return PTR_ERR(coarse);
	fine = platform_create_bundle(&fine_driver, dial_probe, NULL, 0, &many, sizeof(many));
	if (IS_ERR(fine))
		return 0;
	BUG_ON(FAULT == 1 ? fine != coarse : fine == coarse || *(int *)dev_get_platdata(&fine->dev) != many);
	return 0;
}
module_init(dial_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert -DCVERIFY_PROBES=1 => holds
// with headers: cverify -DFAULT=1 --check assert -DCVERIFY_PROBES=1 => violated
