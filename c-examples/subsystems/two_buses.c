/* The devices of two drivers are probed at the same time, and each gets blocks of its own from one call.
 *
 * -DWITH_CELLS  what one probe registers without naming its device ends with that device, though the other fails meanwhile
 */
#include <linux/i2c.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/rtc.h>

static const struct rtc_class_ops clock_ops;

static noinline int clock_probe(struct device *dev)
{
	return PTR_ERR_OR_ZERO(devm_rtc_device_register(dev, "clock", &clock_ops, THIS_MODULE));
}

static int clock_read_time(struct device *dev, struct rtc_time *time) { return -EIO; }
static const struct rtc_class_ops clock_ops = { .read_time = clock_read_time };

#ifdef WITH_CELLS
static int cell_read(void *cookie, unsigned int offset, void *to, size_t count) { return -EIO; }

static int on_i2c(struct i2c_client *client)
{
	struct nvmem_config config = { .size = 4, .reg_read = cell_read };
	struct rtc_device *rtc = devm_rtc_allocate_device(&client->dev);

	return PTR_ERR_OR_ZERO(rtc) ?: devm_rtc_nvmem_register(rtc, &config);
}

static int on_platform(struct platform_device *device) { return -ENODEV; }
#else
static int on_i2c(struct i2c_client *client) { return clock_probe(&client->dev); }
static int on_platform(struct platform_device *device) { return clock_probe(&device->dev); }
#endif

static struct i2c_driver i2c_clock = { .driver.name = "clock", .probe = on_i2c };
static struct platform_driver platform_clock = { .driver.name = "clock", .probe = on_platform };

static int __init clock_init(void)
{
	int error = i2c_add_driver(&i2c_clock);

	if (!error && (error = platform_driver_register(&platform_clock)))
		i2c_del_driver(&i2c_clock);
	return error;
}

static void __exit clock_exit(void)
{
	platform_driver_unregister(&platform_clock);
	i2c_del_driver(&i2c_clock);
}
module_init(clock_init);
module_exit(clock_exit);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check race,memory => holds
// with headers: cverify -DWITH_CELLS --check memory => holds
