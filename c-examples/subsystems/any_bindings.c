/* One binding stands for any number if it copes with whatever the others leave behind. */
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

static int last_id, bindings, interrupts;
static int *shared, *kept, *lazy;
static DEFINE_MUTEX(lock);

static void count_run(struct work_struct *work) { BUG_ON(++interrupts == 3); }
static DECLARE_WORK(counter, count_run);

static irqreturn_t count_interrupt(int irq, void *cookie)
{
	interrupts++;
	return IRQ_HANDLED;
}

static int meter_probe(struct platform_device *device)
{
	/* Set anew by each binding before it is used. */
	last_id = CASE == 1 ? device->id & 7 : 0;
	BUG_ON(last_id > 7);
	/* These two fail at the third binding, and the next at the second. */
	BUG_ON(CASE == 2 && bindings++ == 2);
	BUG_ON(CASE == 3 && (*shared)++ == 2);
	BUG_ON(CASE == 4 && bindings++ == 1);
	if (CASE == 5)
		kept = kmalloc(sizeof(*kept), GFP_KERNEL);
	if (CASE == 7) {
		schedule_work(&counter);
		flush_work(&counter);
	}
	if (CASE == 8)
		kfree(shared);
	if (CASE == 9)
		BUG_ON(!mutex_trylock(&lock));
	if (CASE == 10) {
		lazy = lazy ?: kzalloc(sizeof(*lazy), GFP_KERNEL);
		BUG_ON(lazy && (*lazy)++ == 2);
	}
	return CASE == 6 ? devm_request_irq(&device->dev, 9, count_interrupt, 0, "meter", device) : 0;
}

static struct platform_driver meter_driver = { .probe = meter_probe, .driver.name = "meter" };

static int __init meter_init(void)
{
	int error;

	shared = kzalloc(sizeof(*shared), GFP_KERNEL);
	if (!shared)
		return -ENOMEM;
	error = platform_driver_register(&meter_driver);
	if (error)
		kfree(shared);
	return error;
}
module_init(meter_init);

static void __exit meter_exit(void)
{
	platform_driver_unregister(&meter_driver);
	if (CASE != 8)
		kfree(shared);
	if (CASE == 5)
		kfree(kept);
}
module_exit(meter_exit);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 => holds
// with headers: cverify -DCASE=2 --check assert => unknown reason=binding
// with headers: cverify -DCASE=2 --spec 'AG bindings >= 0' => unknown reason=binding
// with headers: cverify -DCASE=3 --check assert => unknown reason=binding
// with headers: cverify -DCASE=4 --check assert => violated
// with headers: cverify -DCASE=5 --check leak => violated
// with headers: cverify -DCASE=6 --check assert => unknown reason=CVERIFY_PROBES
// with headers: cverify -DCASE=7 --check assert => unknown reason=binding
// with headers: cverify -DCASE=8 --check access => violated
// with headers: cverify -DCASE=8 --check access --engine absint => unknown
// with headers: cverify -DCASE=9 --check assert --engine absint => unknown
// with headers: cverify -DCASE=10 --check assert --assume-defined => unknown reason=binding
