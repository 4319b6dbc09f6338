/* Work items, timers, tasklets and interrupts must be stopped before their data is freed. */
#include <linux/interrupt.h>
#include <linux/module.h>

struct counter {
	struct delayed_work work;
	struct timer_list timer;
	struct tasklet_struct tasklet;
	int ticked;
};

static struct counter *counter;

static void tick(void)
{
	counter->ticked = 1;
}

#if KIND == 1
static void on_work(struct work_struct *work)
{
	tick();
	schedule_delayed_work(to_delayed_work(work), HZ);
}
#define START() (INIT_DELAYED_WORK(&counter->work, on_work), schedule_delayed_work(&counter->work, HZ), 0)
#define STOP() (WAIT ? cancel_delayed_work_sync(&counter->work) : cancel_delayed_work(&counter->work))
#elif KIND == 2
static void on_timer(struct timer_list *timer)
{
	tick();
}
#define START() (timer_setup(&counter->timer, on_timer, 0), mod_timer(&counter->timer, jiffies + HZ), 0)
#define STOP() (WAIT ? del_timer_sync(&counter->timer) : del_timer(&counter->timer))
#elif KIND == 3
static void on_tasklet(struct tasklet_struct *tasklet)
{
	tick();
}
#define START() (tasklet_setup(&counter->tasklet, on_tasklet), tasklet_schedule(&counter->tasklet), 0)
#define STOP() (WAIT ? tasklet_kill(&counter->tasklet) : (void)0)
#else
static irqreturn_t on_interrupt(int irq, void *cookie)
{
	tick();
	return IRQ_HANDLED;
}
#define START() request_irq(7, on_interrupt, 0, "counter", counter)
#define STOP() (WAIT ? free_irq(7, counter) : disable_irq_nosync(7))
#endif

static int __init counter_init(void)
{
	int error;

	counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	if (!counter)
		return -ENOMEM;
	error = START();
	if (error)
		kfree(counter);
	return error;
}

static void __exit counter_exit(void)
{
	STOP();
	kfree(counter);
}

module_init(counter_init);
module_exit(counter_exit);

// cverify --env linux -DKIND=1 -DWAIT=1 => holds
// cverify --env linux -DKIND=2 -DWAIT=1 => holds
// cverify --env linux -DKIND=3 -DWAIT=1 => holds
// cverify --env linux -DKIND=4 -DWAIT=1 => holds
// cverify --env linux -DKIND=1 -DWAIT=0 --check memory => violated
// cverify --env linux -DKIND=2 -DWAIT=0 --check memory => violated
// cverify --env linux -DKIND=3 -DWAIT=0 --check memory => violated
// cverify --env linux -DKIND=4 -DWAIT=0 --check memory => violated
