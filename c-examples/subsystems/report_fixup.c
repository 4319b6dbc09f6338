/* report_fixup gets a copy of the descriptor, which is freed after it, and the device has none yet (drivers/hid/hid-core.c).
 *
 * -DFAULT=1  the driver keeps the copy
 */
#include <linux/hid.h>
#include <linux/module.h>

static const __u8 *pad_fixup(struct hid_device *device, __u8 *descriptor, unsigned int *size)
{
	BUG_ON(device->rdesc || device->rsize);
	hid_set_drvdata(device, descriptor);
	return descriptor;
}

static int pad_probe(struct hid_device *device, const struct hid_device_id *id)
{
	if (hid_parse(device))
		return -ENODEV;
	return *(FAULT == 1 ? (const __u8 *)hid_get_drvdata(device) : device->rdesc) == 5 ? 0 : -ENODEV;
}

static const struct hid_device_id pad_ids[] = { { HID_USB_DEVICE(1, 2) }, {} };
static struct hid_driver pad_driver = { .name = "pad", .id_table = pad_ids, .probe = pad_probe, .report_fixup = pad_fixup };
module_hid_driver(pad_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => holds
// with headers: cverify -DFAULT=1 --check memory => violated last_line=19
