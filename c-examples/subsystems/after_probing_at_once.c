/* The device that platform_driver_probe has bound is served, and the module can be unloaded. */
#include <linux/module.h>
#include <linux/platform_device.h>

static int gauge_probe(struct platform_device *device) { return 0; }
static struct platform_driver gauge_driver = { .driver.name = "gauge" };

module_platform_driver_probe(gauge_driver, gauge_probe);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check deadlock -DCVERIFY_PROBES=1 => holds
