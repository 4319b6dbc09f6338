/* A property that was absent appears only if an overlay adds it. One that is present may be too short to read.
 *
 * -DFAULT=1  the driver relies on reading a property that is present
 * -DFAULT=2  it takes the answer about one property for that about another
 * -DFAULT=3  none: it reads first, and then asks the device instead of its node
 */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/property.h>

static const char *const names[] = { "delay", "width" };

static int phy_probe(struct platform_device *device)
{
	bool is_present = of_property_read_bool(device->dev.of_node, names[0]);
	u32 value;
	bool is_read = !of_property_read_u32(device->dev.of_node, names[FAULT == 2], &value);

	if (FAULT == 3) {
		BUG_ON(!of_property_read_u32(device->dev.of_node, names[1], &value) && !device_property_present(&device->dev, names[1]));
		return 0;
	}
	BUG_ON(FAULT == 1 ? is_present && !is_read : is_read && !is_present);
	return 0;
}

static const struct of_device_id phy_ids[] = { { .compatible = "acme,phy" }, {} };
static struct platform_driver phy_driver = { .driver = { .name = "phy", .of_match_table = phy_ids }, .probe = phy_probe };
module_platform_driver(phy_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => unknown reason=property
// with headers: cverify -DFAULT=1 --check assert => violated
// with headers: cverify -DFAULT=2 --check assert => violated
// with headers: cverify -DFAULT=3 --check assert => unknown reason=property
