/* What the kernel's functions can give, or leave behind, besides success and the usual error. */
#include <linux/i2c.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/regmap.h>

int acme_count_lanes(void);

static irqreturn_t tap_interrupt(int irq, void *cookie) { return IRQ_HANDLED; }

static int tap_probe(struct i2c_client *client)
{
	u8 bytes[4] = {};
#if CASE == 1
	BUG_ON(acme_count_lanes() > 0);
#elif CASE == 2
	BUG_ON(devm_request_irq(&client->dev, 7, tap_interrupt, 0, "tap", client) == -ENOMEM);
#elif CASE == 3
	BUG_ON(devm_request_any_context_irq(&client->dev, 7, tap_interrupt, 0, "tap", client) == IRQC_IS_NESTED);
#elif CASE == 4
	BUG_ON(i2c_master_recv(client, bytes, 2) < 0 && bytes[0]);
#elif CASE == 5
	BUG_ON(i2c_smbus_read_i2c_block_data(client, 0, 2, bytes) == 1);
#else
	struct regmap *parents = dev_get_regmap(client->dev.parent, NULL);

	BUG_ON(parents && !regmap_bulk_read(parents, 0, bytes, 2) && bytes[3]);
#endif
	return 0;
}

static struct i2c_driver tap_driver = { .driver.name = "tap", .probe = tap_probe };
module_i2c_driver(tap_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check assert => unknown reason=positive
// with headers: cverify -DCASE=2 --check assert => violated
// with headers: cverify -DCASE=3 --check assert => violated
// with headers: cverify -DCASE=4 --check assert => unknown reason=failed
// with headers: cverify -DCASE=5 --check assert => unknown reason=less
// with headers: cverify -DCASE=6 --check assert => unknown reason=wide
