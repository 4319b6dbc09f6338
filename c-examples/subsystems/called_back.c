/* The kernel runs some callbacks on the thread that calls it, and others in atomic context. */
#include <linux/clk-provider.h>
#include <linux/gpio/driver.h>
#include <linux/leds.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/regmap.h>

static DEFINE_MUTEX(lock);

static int take_lock(void)
{
	mutex_lock(&lock);
	mutex_unlock(&lock);
	return 0;
}

#if CASE == 1
static int hub_resume(struct device *device) { return take_lock(); }
static const struct dev_pm_ops hub_pm = { .runtime_resume = hub_resume };
static int hub_start(struct device *device) { return pm_runtime_get_sync(device) < 0 ? -EIO : 0; }
#elif CASE == 2
static enum led_brightness hub_level(struct led_classdev *led) { return take_lock(); }
static struct led_classdev hub_led = { .name = "hub", .brightness_get = hub_level };
static int hub_start(struct device *device) { return devm_led_classdev_register(device, &hub_led); }
#elif CASE == 3 || CASE == 4
static int hub_get(struct gpio_chip *chip, unsigned int line) { return take_lock(); }
static struct gpio_chip hub_lines = { .ngpio = 1, .get = hub_get, .can_sleep = CASE == 4 };
static int hub_start(struct device *device) { return devm_gpiochip_add_data(device, &hub_lines, NULL); }
#elif CASE == 5
static int control;
static int hub_enable(struct clk_hw *clock) { return control |= 1, 0; }
static int hub_shift(struct clk_hw *clock, int degrees) { return control |= 2, 0; }
static const struct clk_ops hub_ops = { .enable = hub_enable, .set_phase = hub_shift };
static struct clk_hw hub_clock = { .init = &(struct clk_init_data){ .name = "hub", .ops = &hub_ops } };
static int hub_start(struct device *device) { return devm_clk_hw_register(device, &hub_clock); }
#else
static DEFINE_SPINLOCK(quick);

static int hub_start(struct device *device)
{
	struct regmap *parents = dev_get_regmap(device->parent, NULL);

	guard(spinlock)(&quick);
	return parents ? regmap_write(parents, 0, 1) : -ENODEV;
}
#endif

static int hub_probe(struct platform_device *device)
{
	int error;

	if (CASE <= 2)
		mutex_lock(&lock);
	error = hub_start(&device->dev);
	if (CASE <= 2)
		mutex_unlock(&lock);
	return error;
}

static struct platform_driver hub_driver = {
	.driver.name = "hub",
#if CASE == 1
	.driver.pm = &hub_pm,
#endif
	.probe = hub_probe,
};
module_platform_driver(hub_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 -DCVERIFY_PROBES=1 --check deadlock --timeout 6 => unknown reason=runtime
// with headers: cverify -DCASE=2 -DCVERIFY_PROBES=1 --check deadlock --timeout 6 => unknown reason=callback
// with headers: cverify -DCASE=3 -DCVERIFY_PROBES=1 --check locking => violated
// with headers: cverify -DCASE=4 -DCVERIFY_PROBES=1 --check locking => holds
// with headers: cverify -DCASE=5 -DCVERIFY_PROBES=1 --check race => violated
// with headers: cverify -DCASE=6 -DCVERIFY_PROBES=1 --check locking --timeout 6 => unknown reason=sleeps
