/* A property that was absent appears only if an overlay adds it. One that is present may be too short to read.
 *
 * -DFAULT=1  the driver relies on reading a property that is present
 * -DFAULT=2  it takes the answer about one property for that about another
 * -DFAULT=3  none: it reads first, and then asks the device instead of its node
 * -DFAULT=4  none: it asks by two copies of a name
 * -DFAULT=5  it asks for two names from one buffer, and relies on one answer
 * -DFAULT=6  none: it asks twice, after many other questions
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
	if (FAULT >= 4) {
		char name[] = "a", copy[] = "a";

		for (char other[] = "A"; FAULT == 6 && other[0] <= 'Z'; other[0]++)
			if (!device_property_present(&device->dev, other))
				return 0;
		is_present = device_property_present(&device->dev, name);
		name[0] += FAULT == 5;
		BUG_ON(is_present != device_property_present(&device->dev, FAULT == 5 ? name : copy));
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
// with headers: cverify -DFAULT=4 --check assert => unknown reason=property
// with headers: cverify -DFAULT=5 --check assert => violated
// with headers: cverify -DFAULT=6 --check assert => unknown reason=property
