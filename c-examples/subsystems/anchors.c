/* A poisoned anchor refuses the URBs that join it, and killing an anchor's URBs leaves others alone (drivers/usb/core/urb.c).
 *
 * -DFAULT=1  the anchor is unpoisoned first
 * -DFAULT=2  the URB is taken off its anchor before that is killed
 * -DFAULT=3  another anchor is killed while the completion runs
 */
#include <linux/module.h>
#include <linux/usb.h>

static struct usb_anchor anchor, other;
static struct usb_device device;
static bool has_begun, is_over;

static void pen_complete(struct urb *urb)
{
	WRITE_ONCE(has_begun, true);
	BUG_ON(READ_ONCE(is_over));
}

static int __init pen_init(void)
{
	struct urb *urb = usb_alloc_urb(0, GFP_KERNEL);

	if (!urb)
		return -ENOMEM;
	urb->dev = &device;
	urb->complete = pen_complete;
	init_usb_anchor(&anchor);
	init_usb_anchor(&other);
	if (FAULT <= 1)
		usb_poison_anchored_urbs(&anchor);
	if (FAULT == 1)
		usb_unpoison_anchored_urbs(&anchor);
	usb_anchor_urb(urb, &anchor);
	if (usb_submit_urb(urb, GFP_KERNEL))
		usb_unanchor_urb(urb);
	if (FAULT == 2) {
		usb_scuttle_anchored_urbs(&anchor);
		usb_kill_anchored_urbs(&anchor);
	}
	if (FAULT == 3 && !READ_ONCE(has_begun))
		return 0;
	usb_kill_anchored_urbs(&other);
	WRITE_ONCE(is_over, true);
	return 0;
}
module_init(pen_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => holds
// with headers: cverify -DFAULT=1 --check assert => violated last_line=17
// with headers: cverify -DFAULT=2 --check assert => violated last_line=17
// with headers: cverify -DFAULT=3 --check assert => violated last_line=17
