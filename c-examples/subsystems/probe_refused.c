/* The kernel can do each of these, so none may be proved impossible. */
#include <linux/ioport.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static atomic_t refused;

static int gauge_probe(struct platform_device *device)
{
	if (device->id != 1)
		return 0;
	atomic_set(&refused, 1);
	return -ENODEV;
}

static struct platform_driver gauge_driver = { .driver.name = "gauge" };

static int __init gauge_init(void)
{
	int error;

	if (PORT) { /* Not every x86 machine reserves the DMA controller's ports. */
		BUG_ON(request_region(0x10, 1, "gauge"));
		return 0;
	}
	/* It fails if probe has. */
	error = platform_driver_probe(&gauge_driver, gauge_probe);
	BUG_ON(error && atomic_read(&refused));
	return error;
}
module_init(gauge_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DPORT=0 --check assert -DCVERIFY_PROBES=1 => unknown reason=guess
// with headers: cverify -DPORT=1 --check assert -DCVERIFY_PROBES=1 => unknown reason=guess
