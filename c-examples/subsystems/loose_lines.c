/* Lines that get their chip one by one are not bound by the valid mask of a GPIO chip, and keep their own data.
 *
 * -DFAULT=1  it expects only the line that is valid in the GPIO chip
 */
#include <linux/gpio/driver.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static int cookie;

static void bank_valid(struct gpio_chip *chip, unsigned long *valid, unsigned int lines)
{
	*valid = 1;
}

static void loose_mask(struct irq_data *line)
{
	BUG_ON(FAULT == 1 ? line->hwirq != 0 : line->irq != 70 || line->chip_data != &cookie);
}

static struct irq_chip bank_lines, loose_lines = { .irq_mask = loose_mask };
static struct gpio_chip bank = { .ngpio = 2, .irq = { .chip = &bank_lines, .init_valid_mask = bank_valid } };
static struct irq_domain domain;

static int bank_probe(struct platform_device *device)
{
	if (FAULT == 1 && devm_gpiochip_add_data(&device->dev, &bank, NULL))
		return -ENODEV;
	irq_domain_set_info(&domain, 70, 1, &loose_lines, &cookie, NULL, NULL, NULL);
	return FAULT == 1 ? 0 : devm_gpiochip_add_data(&device->dev, &bank, NULL);
}

static struct platform_driver bank_driver = { .driver.name = "bank", .probe = bank_probe };
module_platform_driver(bank_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert -DCVERIFY_PROBES=1 => holds
// with headers: cverify -DFAULT=1 --check assert -DCVERIFY_PROBES=1 => violated last_line=18
