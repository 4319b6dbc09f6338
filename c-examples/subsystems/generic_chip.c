/* Each call of a generic interrupt chip is about any line of its mask (kernel/irq/generic-chip.c).
 *
 * -DFAULT=1  it expects one line only
 */
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static void bank_mask(struct irq_data *line)
{
	struct irq_chip_generic *bank = irq_data_get_irq_chip_data(line);

	BUG_ON(line->irq != 65 && line->irq != 67);
	BUG_ON(line->mask != (line->irq == 65 ? 2 : 8));
	bank->wake_active |= line->mask;
	if (FAULT == 1)
		BUG_ON(bank->wake_active != line->mask);
}

static int bank_probe(struct platform_device *device)
{
	struct irq_chip_generic *bank = devm_irq_alloc_generic_chip(&device->dev, "bank", 1, 64, NULL, handle_level_irq);

	if (!bank)
		return -ENOMEM;
	bank->chip_types[0].chip.irq_mask = bank_mask;
	return devm_irq_setup_generic_chip(&device->dev, bank, 0xa, 0, 0, 0);
}

static struct platform_driver bank_driver = { .driver.name = "bank", .probe = bank_probe };
module_platform_driver(bank_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => holds
// with headers: cverify -DFAULT=1 --check assert => violated last_line=17
