/* The packets of an isochronous URB follow it in memory, and overlap nothing. */
#include <linux/module.h>
#include <linux/usb.h>

static int __init stream_init(void)
{
	struct urb *urb = usb_alloc_urb(2, GFP_KERNEL);

	if (!urb)
		return -ENOMEM;
	memset(urb->iso_frame_desc, 0xff, PACKETS * sizeof(urb->iso_frame_desc[0]));
	usb_kill_urb(urb);
	usb_free_urb(urb);
	return 0;
}
module_init(stream_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DPACKETS=2 --check memory => holds
// with headers: cverify -DPACKETS=3 --check memory => violated
