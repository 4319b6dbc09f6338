/* A reader that waits for a device which can interrupt is not deadlocked, nor is another that waits for its mutex. */
#include <linux/fs.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/wait.h>

static DECLARE_WAIT_QUEUE_HEAD(readers);
static DEFINE_MUTEX(turn);
static bool is_started = CASE != 2;

static irqreturn_t port_interrupt(int irq, void *cookie)
{
	wake_up_interruptible(&readers);
	return IRQ_HANDLED;
}

static ssize_t port_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	int error;

	if (CASE == 1)
		mutex_lock(&turn);
	error = wait_event_interruptible(readers, CASE == 2 ? READ_ONCE(is_started) && !(inb(0x300) & 1) : inb(0x300) & 1);
	if (CASE == 1)
		mutex_unlock(&turn);
	return error;
}

/* The device interrupts when it is done, so this needs no wake-up of its own. */
static ssize_t port_write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	WRITE_ONCE(is_started, true);
	outb(1, 0x301);
	return count;
}

static const struct file_operations port_operations = {
	.owner = THIS_MODULE, .read = port_read, .write = CASE == 2 ? port_write : NULL
};
static struct miscdevice port = { .minor = MISC_DYNAMIC_MINOR, .name = "port", .fops = &port_operations };

static int __init port_init(void)
{
	int error = request_irq(5, port_interrupt, IRQF_SHARED, "port", &port);

	if (!error && (error = misc_register(&port)))
		free_irq(5, &port);
	return error;
}
module_init(port_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=0 --check deadlock => holds
// with headers: cverify -DCASE=1 --check deadlock => holds
// with headers: cverify -DCASE=2 --check deadlock --memory-model sc => holds
