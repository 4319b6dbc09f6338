/* Each broken locking rule is reported at the driver's own line. */
#include <linux/delay.h>
#include <linux/module.h>

static DEFINE_SPINLOCK(spin);
static DEFINE_MUTEX(mutex);

void operate(void)
{
	mutex_lock(&mutex);
	if (FAULT == 1)
		mutex_lock(&mutex);
	spin_lock_irq(&spin);
	if (FAULT == 2)
		spin_lock(&spin);
	if (FAULT == 3)
		msleep(1);
	kfree(kmalloc(8, FAULT == 4 ? GFP_KERNEL : GFP_ATOMIC));
	spin_unlock(&spin);
	if (FAULT == 5)
		spin_unlock(&spin);
	if (FAULT != 6)
		local_irq_enable();
	if (FAULT != 7)
		mutex_unlock(&mutex);
}

// cverify --env linux --thread operate:2 -DFAULT=0 => holds
// cverify --env linux --entry operate --check locking -DFAULT=1 => violated last_line=12 reason=already
// cverify --env linux --entry operate --check locking -DFAULT=2 => violated last_line=15 reason=already
// cverify --env linux --entry operate --check locking -DFAULT=3 => violated last_line=17 reason=sleep
// cverify --env linux --entry operate --check locking -DFAULT=4 => violated last_line=18 reason=sleep
// cverify --env linux --entry operate --check locking -DFAULT=5 => violated last_line=21 reason=releases
// cverify --env linux --entry operate --check locking -DFAULT=6 => violated reason=interrupts
// cverify --env linux --thread operate --check locking -DFAULT=7 => violated reason=held
// cverify --env linux -DFAULT=0 => error says=--entry
