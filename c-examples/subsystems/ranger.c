/* A distance sensor with a triggered IIO buffer. Its lock lies in the same struct as the scan that it hands to the core.
 *
 * -DFAULT=1  the scan has no room for the timestamp
 * -DFAULT=2  the trigger's handler counts without the lock
 */
#include <linux/i2c.h>
#include <linux/iio/buffer.h>
#include <linux/iio/iio.h>
#include <linux/iio/trigger_consumer.h>
#include <linux/iio/triggered_buffer.h>
#include <linux/module.h>

#ifndef FAULT
#define FAULT 0
#endif

struct ranger {
	struct i2c_client *client;
	struct mutex lock;
	unsigned int samples;
	struct {
		u16 distance;
#if FAULT != 1
		s64 time;
#endif
	} scan;
};

static int ranger_sample(struct ranger *ranger, bool locks)
{
	int value;

	if (locks)
		mutex_lock(&ranger->lock);
	value = i2c_smbus_read_word_data(ranger->client, 0);
	ranger->samples++;
	if (locks)
		mutex_unlock(&ranger->lock);
	return value;
}

static irqreturn_t ranger_triggered(int irq, void *argument)
{
	struct iio_poll_func *poll = argument;
	struct ranger *ranger = iio_priv(poll->indio_dev);

	ranger->scan.distance = ranger_sample(ranger, FAULT != 2);
	iio_push_to_buffers_with_timestamp(poll->indio_dev, &ranger->scan, poll->timestamp);
	iio_trigger_notify_done(poll->indio_dev->trig);
	return IRQ_HANDLED;
}

static int ranger_read(struct iio_dev *iio, const struct iio_chan_spec *channel, int *whole, int *part, long what)
{
	*whole = ranger_sample(iio_priv(iio), true);
	return *whole < 0 ? *whole : IIO_VAL_INT;
}

static const struct iio_info ranger_info = { .read_raw = ranger_read };

static const struct iio_chan_spec ranger_channels[] = {
	{
		.type = IIO_DISTANCE,
		.info_mask_separate = BIT(IIO_CHAN_INFO_RAW),
		.scan_type = { .sign = 'u', .realbits = 16, .storagebits = 16 },
	},
	IIO_CHAN_SOFT_TIMESTAMP(1),
};

static int ranger_probe(struct i2c_client *client)
{
	struct iio_dev *iio = devm_iio_device_alloc(&client->dev, sizeof(struct ranger));
	struct ranger *ranger;

	if (!iio)
		return -ENOMEM;
	ranger = iio_priv(iio);
	ranger->client = client;
	mutex_init(&ranger->lock);
	iio->name = "ranger";
	iio->info = &ranger_info;
	iio->channels = ranger_channels;
	iio->num_channels = ARRAY_SIZE(ranger_channels);
	return devm_iio_triggered_buffer_setup(&client->dev, iio, iio_pollfunc_store_time, ranger_triggered, NULL) ?:
		       devm_iio_device_register(&client->dev, iio);
}

static const struct i2c_device_id ranger_ids[] = { { "ranger" }, {} };

static struct i2c_driver ranger_driver = {
	.driver = { .name = "ranger" },
	.id_table = ranger_ids,
	.probe = ranger_probe,
};
module_i2c_driver(ranger_driver);

MODULE_DESCRIPTION("An example distance sensor");
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check memory,race,locking => holds
// with headers: cverify --check memory -DFAULT=1 => violated reason=bounds last_line=48
// with headers: cverify --check race -DFAULT=2 => violated reason=samples
