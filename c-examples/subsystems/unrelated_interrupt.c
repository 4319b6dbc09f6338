/* That a device can interrupt does not make every wait end.
 *
 * -DFAULT=1  the writer wakes nobody, and the reader sleeps with a mutex
 * -DFAULT=2  the writer needs the mutex with which the reader sleeps
 * -DFAULT=3  the reader waits for a register, and the handler wakes nobody
 * -DFAULT=4  it waits for a register or the writer, and only the handler wakes it
 * -DFAULT=5  init waits for a completion that the handler forgets
 * -DFAULT=6  init waits for the handler with the line disabled
 *
 * A later interrupt might end the wait in 2, 3, 5 and 6, for all that a single run shows.
 */
#include <linux/fs.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/wait.h>

static DECLARE_WAIT_QUEUE_HEAD(readers);
static DECLARE_COMPLETION(reset);
static DEFINE_MUTEX(turn);
static bool has_data;

static irqreturn_t port_interrupt(int irq, void *cookie)
{
	if (FAULT == 0 || FAULT == 4)
		wake_up_interruptible(&readers);
	if (FAULT != 5)
		complete_all(&reset);
	return IRQ_HANDLED;
}

static ssize_t port_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	int error;

	if (FAULT == 3 || FAULT == 4)
		return wait_event_interruptible(readers, inb(0x300) & 1 || READ_ONCE(has_data));
	mutex_lock(&turn);
	error = wait_event_interruptible(readers, READ_ONCE(has_data));
	mutex_unlock(&turn);
	return error;
}

static ssize_t port_write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	if (FAULT == 2)
		mutex_lock(&turn);
	WRITE_ONCE(has_data, true);
	if (FAULT == 2)
		mutex_unlock(&turn);
	if (FAULT != 1 && FAULT != 4)
		wake_up_interruptible(&readers);
	return count;
}

static const struct file_operations port_operations = { .owner = THIS_MODULE, .read = port_read, .write = port_write };
static struct miscdevice port = { .minor = MISC_DYNAMIC_MINOR, .name = "port", .fops = &port_operations };

static int __init port_init(void)
{
	int error = request_irq(5, port_interrupt, IRQF_SHARED, "port", &port);

	if (error)
		return error;
	if (FAULT == 6)
		disable_irq(5);
	if (FAULT == 0 || FAULT >= 5)
		wait_for_completion(&reset);
	error = misc_register(&port);
	if (error)
		free_irq(5, &port);
	return error;
}
module_init(port_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check deadlock --memory-model sc => holds
// with headers: cverify -DFAULT=1 --check deadlock --memory-model sc => violated
// with headers: cverify -DFAULT=2 --check deadlock --memory-model sc => unknown reason=later
// with headers: cverify -DFAULT=3 -DCVERIFY_CALLERS=1 --check deadlock --memory-model sc => unknown reason=later
// with headers: cverify -DFAULT=4 --check deadlock --memory-model sc => violated
// with headers: cverify -DFAULT=5 --check deadlock --memory-model sc --timeout 6 => unknown reason=later
// with headers: cverify -DFAULT=6 --check deadlock --memory-model sc --timeout 6 => unknown reason=later
