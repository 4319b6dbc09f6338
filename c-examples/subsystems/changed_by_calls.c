/* What a call of the kernel's, or its core, changes in an object that the driver reads. */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/usb.h>
#include <linux/watchdog.h>

#if CASE == 1
static int card_probe(struct pci_dev *card, const struct pci_device_id *id)
{
	unsigned int pin = card->irq;

	if (!pci_enable_msi(card))
		BUG_ON(card->irq != pin);
	return 0;
}

static const struct pci_device_id card_ids[] = { { PCI_DEVICE(1, 2) }, {} };
static struct pci_driver card_driver = { .name = "card", .id_table = card_ids, .probe = card_probe };
module_pci_driver(card_driver);
#elif CASE == 2
static int stick_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	int endpoints = interface->cur_altsetting->desc.bNumEndpoints;

	if (!usb_set_interface(interface_to_usbdev(interface), 0, 1))
		BUG_ON(interface->cur_altsetting->desc.bNumEndpoints != endpoints);
	return 0;
}

static const struct usb_device_id stick_ids[] = { { USB_DEVICE(1, 2) }, {} };
static struct usb_driver stick_driver = { .name = "stick", .id_table = stick_ids, .probe = stick_probe };
module_usb_driver(stick_driver);
#else
static int dog_start(struct watchdog_device *dog)
{
	BUG_ON(dog->timeout != 30);
	return 0;
}

static const struct watchdog_info dog_info = { .options = CASE == 3 ? WDIOF_SETTIMEOUT : 0 };
static const struct watchdog_ops dog_ops = { .start = dog_start };
static struct watchdog_device dog = { .info = &dog_info, .ops = &dog_ops, .timeout = 30, .max_hw_heartbeat_ms = 1000 };

static int __init dog_init(void) { return watchdog_register_device(&dog); }
module_init(dog_init);
#endif
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check assert => violated
// with headers: cverify -DCASE=2 --check assert => unknown reason=setting
// with headers: cverify -DCASE=3 --check assert => violated
// with headers: cverify -DCASE=4 --check assert => holds
