/* An interrupt-driven temperature sensor with a fan. The handler queues samples, a work item sets the
 * fan's speed from them, and a watchdog timer runs the fan at full speed when the sensor falls silent.
 *
 * -DFAULT=1  the work item takes the handler's lock with interrupts on
 * -DFAULT=2  the handler waits for the hardware with a call that sleeps
 * -DFAULT=3  removal frees the device without stopping the work item
 */
#include <linux/bitops.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#ifndef FAULT
#define FAULT 0
#endif

#define REG_CONTROL 0x00
#define REG_STATUS 0x04
#define REG_SAMPLE 0x08
#define REG_FAN 0x0c

#define CONTROL_ENABLE BIT(0)
#define CONTROL_INTERRUPTS BIT(1)
#define CONTROL_RESET BIT(7)
#define STATUS_READY BIT(0)
#define STATUS_STALLED BIT(1)

#define QUEUE_LENGTH 2
#define WATCHDOG_PERIOD (2 * HZ)
#define HOT_DEGREES 70
#define FAN_QUIET 64
#define FAN_FULL 255

struct thermal {
	struct device *dev;
	void __iomem *registers;
	int irq;
	struct work_struct work;
	struct timer_list watchdog;

	/* Protects all that follows. The handler takes it. */
	spinlock_t lock;
	u8 samples[QUEUE_LENGTH];
	unsigned int oldest;
	unsigned int queued;
	bool heard;
	bool stopping;
};

static void thermal_set_fan(struct thermal *thermal, u8 speed)
{
	writel(speed, thermal->registers + REG_FAN);
}

/* Called with the lock held. A full queue drops its oldest sample. */
static void thermal_push(struct thermal *thermal, u8 degrees)
{
	if (thermal->queued == QUEUE_LENGTH) {
		thermal->oldest = (thermal->oldest + 1) % QUEUE_LENGTH;
		thermal->queued--;
	}
	thermal->samples[(thermal->oldest + thermal->queued) % QUEUE_LENGTH] = degrees;
	thermal->queued++;
	BUG_ON(thermal->queued > QUEUE_LENGTH);
}

/* Called with the lock held. */
static bool thermal_pop(struct thermal *thermal, u8 *degrees)
{
	if (!thermal->queued)
		return false;
	*degrees = thermal->samples[thermal->oldest];
	thermal->oldest = (thermal->oldest + 1) % QUEUE_LENGTH;
	thermal->queued--;
	return true;
}

static void thermal_restart(struct thermal *thermal)
{
	writel(CONTROL_RESET, thermal->registers + REG_CONTROL);
	if (FAULT == 2)
		usleep_range(5, 10);
	else
		udelay(5);
	writel(CONTROL_ENABLE | CONTROL_INTERRUPTS, thermal->registers + REG_CONTROL);
}

static irqreturn_t thermal_interrupt(int irq, void *cookie)
{
	struct thermal *thermal = cookie;
	u8 status = readb(thermal->registers + REG_STATUS);

	if (!(status & (STATUS_READY | STATUS_STALLED)))
		return IRQ_NONE;
	writeb(status, thermal->registers + REG_STATUS);

	if (status & STATUS_STALLED) {
		thermal_restart(thermal);
		return IRQ_HANDLED;
	}

	spin_lock(&thermal->lock);
	thermal_push(thermal, readb(thermal->registers + REG_SAMPLE));
	thermal->heard = true;
	spin_unlock(&thermal->lock);

	schedule_work(&thermal->work);
	return IRQ_HANDLED;
}

static bool thermal_next_sample(struct thermal *thermal, u8 *degrees)
{
	bool found;

#if FAULT == 1
	spin_lock(&thermal->lock);
	found = thermal_pop(thermal, degrees);
	spin_unlock(&thermal->lock);
#else
	spin_lock_irq(&thermal->lock);
	found = thermal_pop(thermal, degrees);
	spin_unlock_irq(&thermal->lock);
#endif
	return found;
}

static void thermal_regulate(struct work_struct *work)
{
	struct thermal *thermal = container_of(work, struct thermal, work);
	u8 degrees;

	while (thermal_next_sample(thermal, &degrees)) {
		thermal_set_fan(thermal, degrees >= HOT_DEGREES ? FAN_FULL : FAN_QUIET);
		dev_dbg(thermal->dev, "%u degrees\n", degrees);
		/* The fan's controller ignores changes that come faster. */
		msleep(20);
	}
}

static void thermal_watchdog(struct timer_list *timer)
{
	struct thermal *thermal = from_timer(thermal, timer, watchdog);
	unsigned long flags;

	spin_lock_irqsave(&thermal->lock, flags);
	if (!thermal->heard) {
		dev_warn(thermal->dev, "the sensor is silent\n");
		thermal_set_fan(thermal, FAN_FULL);
	}
	thermal->heard = false;
	if (!thermal->stopping)
		mod_timer(&thermal->watchdog, jiffies + WATCHDOG_PERIOD);
	spin_unlock_irqrestore(&thermal->lock, flags);
}

static int thermal_probe(struct platform_device *pdev)
{
	struct thermal *thermal;
	int error;

	thermal = kzalloc(sizeof(*thermal), GFP_KERNEL);
	if (!thermal)
		return -ENOMEM;
	thermal->dev = &pdev->dev;
	spin_lock_init(&thermal->lock);
	INIT_WORK(&thermal->work, thermal_regulate);
	timer_setup(&thermal->watchdog, thermal_watchdog, 0);

	thermal->registers = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(thermal->registers)) {
		error = PTR_ERR(thermal->registers);
		goto free_device;
	}
	thermal->irq = platform_get_irq(pdev, 0);
	if (thermal->irq < 0) {
		error = thermal->irq;
		goto free_device;
	}
	error = request_irq(thermal->irq, thermal_interrupt, IRQF_SHARED, "thermal", thermal);
	if (error) {
		dev_err(&pdev->dev, "no interrupt: %d\n", error);
		goto free_device;
	}

	platform_set_drvdata(pdev, thermal);
	writel(CONTROL_ENABLE | CONTROL_INTERRUPTS, thermal->registers + REG_CONTROL);
	mod_timer(&thermal->watchdog, jiffies + WATCHDOG_PERIOD);
	return 0;

free_device:
	kfree(thermal);
	return error;
}

static void thermal_remove(struct platform_device *pdev)
{
	struct thermal *thermal = platform_get_drvdata(pdev);

	spin_lock_irq(&thermal->lock);
	thermal->stopping = true;
	spin_unlock_irq(&thermal->lock);
	del_timer_sync(&thermal->watchdog);

	/* The handler goes first, since it queues the work. */
	writel(0, thermal->registers + REG_CONTROL);
	free_irq(thermal->irq, thermal);
	if (FAULT != 3)
		cancel_work_sync(&thermal->work);

	thermal_set_fan(thermal, FAN_FULL);
	kfree(thermal);
}

static const struct of_device_id thermal_matches[] = {
	{ .compatible = "example,thermal" },
	{ }
};
MODULE_DEVICE_TABLE(of, thermal_matches);

static struct platform_driver thermal_driver = {
	.probe = thermal_probe,
	.remove = thermal_remove,
	.driver = {
		.name = "thermal",
		.of_match_table = thermal_matches,
	},
};
module_platform_driver(thermal_driver);

MODULE_DESCRIPTION("A temperature sensor that drives a fan");
MODULE_LICENSE("Dual MIT/GPL");

// cverify --env linux -DCVERIFY_IRQ=32 --timeout 600 => holds assumes=CVERIFY_IRQ
// cverify --env linux --check locking -DFAULT=1 => violated reason=interrupted
// cverify --env linux --check locking -DFAULT=2 => violated reason=sleep
// cverify --env linux --check memory -DFAULT=3 => violated
// with headers: cverify --check locking -DFAULT=1 => violated reason=interrupted
// with headers: cverify --check locking -DFAULT=2 => violated reason=sleep
// with headers: cverify --check memory -DFAULT=3 => violated
