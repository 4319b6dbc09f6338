/* Whoever adds a platform device may have set its driver data, and a driver that sets none relies on that. */
#include <linux/module.h>
#include <linux/platform_device.h>

struct acme_core {
	int revision;
};

static int cell_probe(struct platform_device *device)
{
	struct acme_core *core = platform_get_drvdata(device);

#if SETS
	BUG_ON(core);
	platform_set_drvdata(device, device);
	return 0;
#else
	return core->revision < 0 ? -ENODEV : 0;
#endif
}

static struct platform_driver cell_driver = { .probe = cell_probe, .driver.name = "cell" };
module_platform_driver(cell_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DSETS=0 --check memory => holds
// with headers: cverify -DSETS=1 --check assert => unknown reason=guess
