/* The PMBus core asks for the status and clears faults with page -1, which means the current one. It asks for the history of a
 * sensor only on a page that has it, unless the driver tells it to (drivers/hwmon/pmbus/pmbus_core.c).
 *
 * -DFAULT=1, 2, 3  a callback takes every page for an index
 * -DFAULT=4        the driver asks for a history that it does not expect
 */
#include <linux/i2c.h>
#include <linux/module.h>

/* The core's header is not among those that are installed. */
enum { PMBUS_VIRT_READ_TEMP_AVG = 0x101, PMBUS_VIRT_READ_VIN_AVG = 0x105, PMBUS_HAVE_VIN = 1 };

struct pmbus_driver_info {
	int pages;
	u8 phases[32];
	u32 func[32];
	int (*read_byte_data)(struct i2c_client *client, int page, int reg);
	int (*read_word_data)(struct i2c_client *client, int page, int phase, int reg);
	int (*write_byte)(struct i2c_client *client, int page, u8 value);
	int (*identify)(struct i2c_client *client, struct pmbus_driver_info *info);
};

int pmbus_do_probe(struct i2c_client *client, struct pmbus_driver_info *info);
bool pmbus_check_word_register(struct i2c_client *client, int page, int reg);

static int supply_read_byte(struct i2c_client *client, int page, int reg)
{
	BUG_ON(page > 1 || (FAULT == 1 && page < 0));
	return -ENODATA;
}

static int supply_read_word(struct i2c_client *client, int page, int phase, int reg)
{
	BUG_ON(FAULT == 2 && page < 0);
	BUG_ON(reg == PMBUS_VIRT_READ_VIN_AVG && page != 0);
	return -ENODATA;
}

static int supply_write_byte(struct i2c_client *client, int page, u8 value)
{
	BUG_ON(FAULT == 3 && page < 0);
	return -ENODATA;
}

static int supply_identify(struct i2c_client *client, struct pmbus_driver_info *info)
{
	return pmbus_check_word_register(client, FAULT == 4, PMBUS_VIRT_READ_VIN_AVG) ? 0 : -ENODEV;
}

static struct pmbus_driver_info supply_info = {
	.pages = 2,
	.func = { PMBUS_HAVE_VIN },
	.read_byte_data = supply_read_byte,
	.read_word_data = supply_read_word,
	.write_byte = supply_write_byte,
	.identify = supply_identify,
};

static int supply_probe(struct i2c_client *client)
{
	return pmbus_do_probe(client, &supply_info);
}

static const struct i2c_device_id supply_ids[] = { { "supply" }, {} };
static struct i2c_driver supply_driver = { .driver.name = "supply", .id_table = supply_ids, .probe = supply_probe };
module_i2c_driver(supply_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => holds
// with headers: cverify -DFAULT=1 --check assert => violated last_line=28
// with headers: cverify -DFAULT=2 --check assert => violated last_line=34
// with headers: cverify -DFAULT=3 --check assert => violated last_line=41
// with headers: cverify -DFAULT=4 --check assert => violated last_line=35
