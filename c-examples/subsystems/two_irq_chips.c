/* The lines of one GPIO chip, and which of them are valid, say nothing of another's (drivers/gpio/gpiolib.c).
 *
 * -DFAULT=1  the wide chip expects only the lines that the narrow one has
 */
#include <linux/gpio/driver.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static void narrow_valid(struct gpio_chip *chip, unsigned long *valid, unsigned int lines)
{
	*valid = 1;
}

static void wide_mask(struct irq_data *line)
{
	struct gpio_chip *chip = irq_data_get_irq_chip_data(line);

	BUG_ON(FAULT == 1 ? line->hwirq != 0 : chip->ngpio != 8 || line->hwirq >= 8);
}

static struct irq_chip narrow_lines, wide_lines = { .irq_mask = wide_mask };
static struct gpio_chip narrow = { .ngpio = 2, .irq = { .chip = &narrow_lines, .init_valid_mask = narrow_valid } };
static struct gpio_chip wide = { .ngpio = 8, .irq.chip = &wide_lines };

static int banks_probe(struct platform_device *device)
{
	return devm_gpiochip_add_data(&device->dev, &narrow, NULL) ?: devm_gpiochip_add_data(&device->dev, &wide, NULL);
}

static struct platform_driver banks_driver = { .driver.name = "banks", .probe = banks_probe };
module_platform_driver(banks_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert -DCVERIFY_PROBES=1 => holds
// with headers: cverify -DFAULT=1 --check assert -DCVERIFY_PROBES=1 => violated last_line=18
