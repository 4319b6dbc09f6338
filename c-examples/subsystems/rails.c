/* A monitor of supply rails, whose callbacks index a table by the channels that it declares to hwmon.
 *
 * -DFAULT=1  it declares one more voltage than it has registers for
 * -DFAULT=2  the warning about an unknown chip does not stop the probe
 * -DSLEEPS   resuming resets the scale without a lock, which is no race while user space is frozen
 */
#include <linux/hwmon.h>
#include <linux/i2c.h>
#include <linux/module.h>

#ifndef FAULT
#define FAULT 0
#endif

static const u8 rails_voltages[] = { 0x20, 0x21, 0x24 };

static const struct rails_chip {
	u8 id, scale;
} rails_chips[] = { { 0x41, 4 }, { 0x42, 8 }, { 0x51, 16 }, {} };

struct rails {
	struct i2c_client *client;
	int scale;
};

static umode_t rails_is_visible(const void *data, enum hwmon_sensor_types type, u32 attribute, int channel)
{
	return 0444;
}

static int rails_read(struct device *dev, enum hwmon_sensor_types type, u32 attribute, int channel, long *value)
{
	struct rails *rails = dev_get_drvdata(dev);
	int raw = i2c_smbus_read_byte_data(rails->client, type == hwmon_in ? rails_voltages[channel] : 0x30);

	if (WARN_ONCE(raw < 0, "no answer\n"))
		return raw;
	*value = raw * 1000 / rails->scale;
	return 0;
}

static const struct hwmon_channel_info *const rails_channels[] = {
	HWMON_CHANNEL_INFO(temp, HWMON_T_INPUT),
	HWMON_CHANNEL_INFO(in, HWMON_I_INPUT, HWMON_I_INPUT, HWMON_I_INPUT, FAULT == 1 ? HWMON_I_INPUT : 0),
	NULL
};

static const struct hwmon_ops rails_ops = { .is_visible = rails_is_visible, .read = rails_read };
static const struct hwmon_chip_info rails_info = { .ops = &rails_ops, .info = rails_channels };

static int rails_probe(struct i2c_client *client)
{
	struct rails *rails = devm_kzalloc(&client->dev, sizeof(*rails), GFP_KERNEL);
	int id = i2c_smbus_read_byte_data(client, 0);
	const struct rails_chip *chip = rails_chips;

	if (!rails)
		return -ENOMEM;
	while (chip->id && chip->id != id)
		chip++;
	if (WARN_ONCE(!chip->id, "unknown chip\n") && FAULT != 2)
		return -ENODEV;
	i2c_set_clientdata(client, rails);
	rails->client = client;
	rails->scale = chip->scale;
	return PTR_ERR_OR_ZERO(devm_hwmon_device_register_with_info(&client->dev, "rails", rails, &rails_info, NULL));
}

#ifdef SLEEPS
static int rails_resume(struct device *dev)
{
	struct rails *rails = dev_get_drvdata(dev);

	rails->scale = rails_chips[0].scale;
	return 0;
}

static const struct dev_pm_ops rails_power = { .resume = rails_resume };
#endif

static const struct i2c_device_id rails_ids[] = { { "rails" }, {} };

static struct i2c_driver rails_driver = {
	.driver.name = "rails",
#ifdef SLEEPS
	.driver.pm = &rails_power,
#endif
	.id_table = rails_ids,
	.probe = rails_probe,
};
module_i2c_driver(rails_driver);

MODULE_DESCRIPTION("An example monitor of supply rails");
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check memory,overflow,race => holds
// with headers: cverify --check memory -DFAULT=1 --engine guided => violated reason=rails_voltages
// with headers: cverify --check overflow -DFAULT=2 => violated reason=division last_line=38
// with headers: cverify --check race -DSLEEPS --timeout 8 => unknown reason=sleeps
