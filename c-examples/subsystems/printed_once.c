/* Two callers may both print a message that is meant to come once. That is the kernel's race, and not the driver's. */
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/interrupt.h>

static irqreturn_t dial_interrupt(int irq, void *device)
{
	dev_err_once(device, "turned\n");
	return IRQ_HANDLED;
}

static int dial_probe(struct platform_device *device)
{
	return devm_request_irq(&device->dev, 7, dial_interrupt, 0, "dial", &device->dev) ?:
	       devm_request_irq(&device->dev, 8, dial_interrupt, 0, "dial", &device->dev);
}

static struct platform_driver dial_driver = { .driver = { .name = "dial" }, .probe = dial_probe };
module_platform_driver(dial_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check race => holds
