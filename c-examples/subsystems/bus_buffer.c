/* The SPI core makes one transfer at a time, so two into one buffer do not race.
 *
 * -DFAULT=1  the driver reads the buffer too
 */
#include <linux/module.h>
#include <linux/spi/spi.h>

static u8 reply[2];

static ssize_t poke_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return spi_read(to_spi_device(device), reply, sizeof(reply)) ?: FAULT ? reply[0] : 0;
}
static DEVICE_ATTR_RO(poke);

static int poker_probe(struct spi_device *spi) { return device_create_file(&spi->dev, &dev_attr_poke); }
static void poker_remove(struct spi_device *spi) { device_remove_file(&spi->dev, &dev_attr_poke); }

static struct spi_driver poker_driver = { .driver.name = "poker", .probe = poker_probe, .remove = poker_remove };
module_spi_driver(poker_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check race -DCVERIFY_PROBES=1 => holds
// with headers: cverify -DFAULT=1 --check race => violated
