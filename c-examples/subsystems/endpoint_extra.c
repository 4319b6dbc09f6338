/* The descriptors that follow an endpoint's lie in a block as long as it says, which this driver overruns (drivers/usb/core/config.c). */
#include <linux/module.h>
#include <linux/usb.h>

static int disk_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	struct usb_host_interface *setting = interface->cur_altsetting;

	if (setting->desc.bNumEndpoints < 2 || setting->endpoint[1].extralen < 3)
		return -ENODEV;
	return setting->endpoint[1].extra[3] == 1 ? 0 : -ENODEV;
}

static const struct usb_device_id disk_ids[] = { { USB_DEVICE(1, 2) }, {} };
static struct usb_driver disk_driver = { .name = "disk", .id_table = disk_ids, .probe = disk_probe };
module_usb_driver(disk_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check memory => violated reason=bounds last_line=11
