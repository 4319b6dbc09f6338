/* A user can bind a device that no table describes, and firmware can name one in a way that the table of ids lacks. */
#include <linux/i2c.h>
#include <linux/module.h>
#include <linux/property.h>

static const int limit = 5;
static const struct of_device_id meter_nodes[] = { { .compatible = "acme,meter", .data = &limit }, {} };
static const struct i2c_device_id meter_ids[] = { { "meter" }, {} };

static int meter_probe(struct i2c_client *client)
{
#if CASE == 1
	const int *most = device_get_match_data(&client->dev);
#elif CASE == 2
	const char *most = i2c_client_get_device_id(client)->name;
#elif CASE == 3
	const struct meter_board { int most; } *board = dev_get_platdata(&client->dev);
	const int *most = &board->most;
#else
	const int *most = device_get_match_data(&client->dev) ?: &limit;
#endif
	return *most == 7 ? -EINVAL : 0;
}

static struct i2c_driver meter_driver = {
	.driver = { .name = "meter", .of_match_table = meter_nodes }, .id_table = CASE == 2 ? meter_ids : NULL, .probe = meter_probe
};
module_i2c_driver(meter_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check memory => unknown reason=describes
// with headers: cverify -DCASE=2 --check memory => unknown reason=ids
// with headers: cverify -DCASE=3 --check memory => unknown reason=platform
// with headers: cverify -DCASE=4 --check memory => holds
