/* Before disconnect, the core ends the transfers on the endpoints of that interface, and no others (drivers/usb/core/driver.c).
 * This driver takes endpoint 1 for its own, which a device need not agree with.
 *
 * -DFAULT=1  the transfer is on the control endpoint
 * -DFAULT=2  the driver has asked for a soft unbinding
 * -DFAULT=3  it is another driver's device that goes away
 */
#include <linux/module.h>
#include <linux/usb.h>

static bool is_submitted, is_over;

static void pen_complete(struct urb *urb)
{
	BUG_ON(READ_ONCE(is_over));
}

static int pen_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	struct usb_device *device = interface_to_usbdev(interface);
	struct urb *urb = usb_alloc_urb(0, GFP_KERNEL);
	int error;

	if (!urb)
		return -ENOMEM;
	urb->dev = device;
	urb->pipe = FAULT == 1 ? usb_sndctrlpipe(device, 0) : usb_sndbulkpipe(device, 1);
	urb->complete = pen_complete;
	error = usb_submit_urb(urb, GFP_KERNEL);
	usb_free_urb(urb);
	WRITE_ONCE(is_submitted, true);
	return error;
}

static void pen_disconnect(struct usb_interface *interface)
{
	WRITE_ONCE(is_over, true);
}

static bool was_submitted;

static int dock_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	was_submitted = READ_ONCE(is_submitted);
	return 0;
}

static void dock_disconnect(struct usb_interface *interface)
{
	if (was_submitted)
		WRITE_ONCE(is_over, true);
}

static const struct usb_device_id pen_ids[] = { { USB_DEVICE(1, 2) }, {} }, dock_ids[] = { { USB_DEVICE(1, 3) }, {} };
static struct usb_driver pen_driver = {
	.name = "pen", .id_table = pen_ids, .probe = pen_probe, .disconnect = pen_disconnect, .soft_unbind = FAULT == 2
};
#if FAULT == 3
static struct usb_driver dock_driver = { .name = "dock", .id_table = dock_ids, .probe = dock_probe, .disconnect = dock_disconnect };
#endif

static int __init pen_init(void)
{
	int error = usb_register(&pen_driver);

#if FAULT == 3
	if (!error)
		usb_register(&dock_driver);
#endif
	return error;
}
module_init(pen_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert -DCVERIFY_PROBES=1 => unknown reason=interface
// with headers: cverify -DFAULT=1 --check assert -DCVERIFY_PROBES=1 => violated last_line=15
// with headers: cverify -DFAULT=2 --check assert -DCVERIFY_PROBES=1 => violated last_line=15
// with headers: cverify -DFAULT=3 --check assert -DCVERIFY_PROBES=1 => violated last_line=15
