/* An I2C light sensor under IIO, which polls from a work item. It needs the kernel's own headers.
 *
 * -DFAULT=1  an error path keeps the mutex
 * -DFAULT=2  the work item outlives the device
 * -DFAULT=3  the device tree's divisor is not checked
 * -DFAULT=4  a gain from sysfs is not checked
 */
#include <linux/i2c.h>
#include <linux/iio/iio.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/property.h>
#include <linux/workqueue.h>

#ifndef FAULT
#define FAULT 0
#endif

enum { LIGHT_DATA, LIGHT_GAIN };

struct light {
	struct i2c_client *client;
	struct mutex lock;
	struct delayed_work poll;
	unsigned long period;
	int last;
};

static const u8 light_gains[] = { 0x00, 0x10, 0x30 };

static int light_sample(struct light *light)
{
	int value;

	mutex_lock(&light->lock);
	value = i2c_smbus_read_word_data(light->client, LIGHT_DATA);
	if (FAULT == 1 && value < 0)
		return value;
	if (value >= 0)
		light->last = value;
	mutex_unlock(&light->lock);
	return value;
}

static void light_poll(struct work_struct *work)
{
	struct light *light = container_of(to_delayed_work(work), struct light, poll);

	light_sample(light);
	schedule_delayed_work(&light->poll, light->period);
}

static int light_read(struct iio_dev *iio, const struct iio_chan_spec *channel, int *whole, int *part, long what)
{
	*whole = light_sample(iio_priv(iio));
	return *whole < 0 ? *whole : IIO_VAL_INT;
}

static int light_write(struct iio_dev *iio, const struct iio_chan_spec *channel, int whole, int part, long what)
{
	struct light *light = iio_priv(iio);

	if ((FAULT != 4 && whole < 0) || whole >= (int)ARRAY_SIZE(light_gains))
		return -EINVAL;
	return i2c_smbus_write_byte_data(light->client, LIGHT_GAIN, light_gains[whole]);
}

static const struct iio_info light_info = { .read_raw = light_read, .write_raw = light_write };

static const struct iio_chan_spec light_channel = {
	.type = IIO_LIGHT,
	.info_mask_separate = BIT(IIO_CHAN_INFO_RAW) | BIT(IIO_CHAN_INFO_HARDWAREGAIN),
};

static void light_stop(void *data)
{
	struct light *light = data;

	if (FAULT != 2)
		cancel_delayed_work_sync(&light->poll);
}

static int light_probe(struct i2c_client *client)
{
	struct iio_dev *iio = devm_iio_device_alloc(&client->dev, sizeof(struct light));
	struct light *light;
	u32 rate = 1;
	int error;

	if (!iio)
		return -ENOMEM;
	device_property_read_u32(&client->dev, "polls-per-second", &rate);
	if (FAULT != 3 && !rate)
		return -EINVAL;
	light = iio_priv(iio);
	light->client = client;
	light->period = HZ / rate;
	mutex_init(&light->lock);
	INIT_DELAYED_WORK(&light->poll, light_poll);
	error = devm_add_action_or_reset(&client->dev, light_stop, light);
	if (error)
		return error;
	schedule_delayed_work(&light->poll, 0);

	iio->name = "light";
	iio->info = &light_info;
	iio->channels = &light_channel;
	iio->num_channels = 1;
	return devm_iio_device_register(&client->dev, iio);
}

static const struct of_device_id light_matches[] = { { .compatible = "example,light" }, {} };

static struct i2c_driver light_driver = {
	.driver = { .name = "light", .of_match_table = light_matches },
	.probe = light_probe,
};
module_i2c_driver(light_driver);

MODULE_DESCRIPTION("An example light sensor");
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --engine guided --check memory,locking,overflow --timeout 5 => unknown
// with headers: cverify --check locking -DFAULT=1 => violated reason=held
// with headers: cverify --check memory -DFAULT=2 => violated
// with headers: cverify --check overflow -DFAULT=3 => violated reason=division last_line=97
// with headers: cverify --check memory -DFAULT=4 => violated reason=light_gains last_line=65
