/* platform_driver_probe succeeds only once probe has, so init can use what that has set. */
#include <linux/module.h>
#include <linux/platform_device.h>

static int *level;

static int gauge_probe(struct platform_device *device)
{
	static int storage;

	if (SETS)
		level = &storage;
	return 0;
}

static struct platform_driver gauge_driver = { .driver.name = "gauge" };

static int __init gauge_init(void)
{
	int error = platform_driver_probe(&gauge_driver, gauge_probe);

	if (!error)
		*level = 1;
	return error;
}
module_init(gauge_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DSETS=0 --check memory -DCVERIFY_PROBES=1 => violated last_line=23
// with headers: cverify -DSETS=1 --check memory -DCVERIFY_PROBES=1 => unknown reason=guess
