/* A character device that passes bytes from writers to readers through a ring buffer, like a pipe.
 * Readers sleep while it is empty and writers while it is full.
 *
 * -DFAULT=1  a writer does not wake the readers
 * -DFAULT=2  an error path keeps the mutex
 * -DFAULT=3  a write ignores the end of the buffer
 */
#include <linux/cdev.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

#ifndef FAULT
#define FAULT 0
#endif
#ifndef MAILBOX_SIZE
#define MAILBOX_SIZE 2
#endif

#define MAILBOX_CLEAR _IO('m', 0)
#define MAILBOX_GET_USED _IOR('m', 1, unsigned int)

struct mailbox {
	struct cdev cdev;
	/* Protects the buffer, start and used. Sleepers read used without it. */
	struct mutex lock;
	wait_queue_head_t readable;
	wait_queue_head_t writable;
	char *buffer;
	unsigned int start;
	unsigned int used;
};

static struct mailbox *mailbox;
static struct class *mailbox_class;
static dev_t mailbox_number;

static bool mailbox_has_data(struct mailbox *box)
{
	return READ_ONCE(box->used) > 0;
}

static bool mailbox_has_room(struct mailbox *box)
{
	return READ_ONCE(box->used) < MAILBOX_SIZE;
}

static int mailbox_open(struct inode *inode, struct file *file)
{
	file->private_data = container_of(inode->i_cdev, struct mailbox, cdev);
	return stream_open(inode, file);
}

static ssize_t mailbox_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct mailbox *box = file->private_data;
	unsigned int chunk;
	unsigned int wanted = min_t(size_t, count, MAILBOX_SIZE);

	if (!wanted)
		return 0;
	if (mutex_lock_interruptible(&box->lock))
		return -ERESTARTSYS;

	while (!mailbox_has_data(box)) {
		mutex_unlock(&box->lock);
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(box->readable, mailbox_has_data(box)))
			return -ERESTARTSYS;
		if (mutex_lock_interruptible(&box->lock))
			return -ERESTARTSYS;
	}

	chunk = min(box->used, MAILBOX_SIZE - box->start);
	chunk = min(chunk, wanted);
	if (copy_to_user(to, box->buffer + box->start, chunk)) {
		if (FAULT != 2)
			mutex_unlock(&box->lock);
		return -EFAULT;
	}
	box->start = (box->start + chunk) % MAILBOX_SIZE;
	WRITE_ONCE(box->used, box->used - chunk);
	mutex_unlock(&box->lock);

	wake_up_interruptible(&box->writable);
	return chunk;
}

static ssize_t mailbox_write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	struct mailbox *box = file->private_data;
	unsigned int chunk, end;
	unsigned int wanted = min_t(size_t, count, MAILBOX_SIZE);

	if (!wanted)
		return 0;
	if (mutex_lock_interruptible(&box->lock))
		return -ERESTARTSYS;

	while (!mailbox_has_room(box)) {
		mutex_unlock(&box->lock);
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(box->writable, mailbox_has_room(box)))
			return -ERESTARTSYS;
		if (mutex_lock_interruptible(&box->lock))
			return -ERESTARTSYS;
	}

	end = (box->start + box->used) % MAILBOX_SIZE;
	chunk = MAILBOX_SIZE - box->used;
	if (FAULT != 3)
		chunk = min(chunk, MAILBOX_SIZE - end);
	chunk = min(chunk, wanted);
	if (copy_from_user(box->buffer + end, from, chunk)) {
		mutex_unlock(&box->lock);
		return -EFAULT;
	}
	WRITE_ONCE(box->used, box->used + chunk);
	BUG_ON(box->used > MAILBOX_SIZE);
	mutex_unlock(&box->lock);

	if (FAULT != 1)
		wake_up_interruptible(&box->readable);
	return chunk;
}

static __poll_t mailbox_poll(struct file *file, poll_table *table)
{
	struct mailbox *box = file->private_data;
	__poll_t events = 0;

	poll_wait(file, &box->readable, table);
	poll_wait(file, &box->writable, table);
	if (mailbox_has_data(box))
		events |= EPOLLIN | EPOLLRDNORM;
	if (mailbox_has_room(box))
		events |= EPOLLOUT | EPOLLWRNORM;
	return events;
}

static long mailbox_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct mailbox *box = file->private_data;

	switch (command) {
	case MAILBOX_CLEAR:
		mutex_lock(&box->lock);
		box->start = 0;
		WRITE_ONCE(box->used, 0);
		mutex_unlock(&box->lock);
		wake_up_interruptible(&box->writable);
		return 0;
	case MAILBOX_GET_USED:
		return put_user(READ_ONCE(box->used), (unsigned int __user *)argument);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations mailbox_operations = {
	.owner = THIS_MODULE,
	.open = mailbox_open,
	.read = mailbox_read,
	.write = mailbox_write,
	.poll = mailbox_poll,
	.unlocked_ioctl = mailbox_ioctl,
};

static struct mailbox *mailbox_create(void)
{
	struct mailbox *box = kzalloc(sizeof(*box), GFP_KERNEL);

	if (!box)
		return NULL;
	box->buffer = kmalloc(MAILBOX_SIZE, GFP_KERNEL);
	if (!box->buffer) {
		kfree(box);
		return NULL;
	}
	mutex_init(&box->lock);
	init_waitqueue_head(&box->readable);
	init_waitqueue_head(&box->writable);
	cdev_init(&box->cdev, &mailbox_operations);
	box->cdev.owner = THIS_MODULE;
	return box;
}

static void mailbox_destroy(struct mailbox *box)
{
	mutex_destroy(&box->lock);
	kfree(box->buffer);
	kfree(box);
}

static int __init mailbox_init(void)
{
	int error;

	mailbox = mailbox_create();
	if (!mailbox)
		return -ENOMEM;
	error = alloc_chrdev_region(&mailbox_number, 0, 1, "mailbox");
	if (error)
		goto destroy_mailbox;
	mailbox_class = class_create("mailbox");
	if (IS_ERR(mailbox_class)) {
		error = PTR_ERR(mailbox_class);
		goto unregister_region;
	}

	/* The device can be opened from here on, so nothing after it may fail. */
	error = cdev_add(&mailbox->cdev, mailbox_number, 1);
	if (error)
		goto destroy_class;
	if (IS_ERR(device_create(mailbox_class, NULL, mailbox_number, NULL, "mailbox")))
		pr_warn("mailbox: no node in /dev, use major %d\n", MAJOR(mailbox_number));
	return 0;

destroy_class:
	class_destroy(mailbox_class);
unregister_region:
	unregister_chrdev_region(mailbox_number, 1);
destroy_mailbox:
	mailbox_destroy(mailbox);
	return error;
}

static void __exit mailbox_exit(void)
{
	device_destroy(mailbox_class, mailbox_number);
	cdev_del(&mailbox->cdev);
	class_destroy(mailbox_class);
	unregister_chrdev_region(mailbox_number, 1);
	mailbox_destroy(mailbox);
}

module_init(mailbox_init);
module_exit(mailbox_exit);
MODULE_DESCRIPTION("A byte pipe between processes");
MODULE_LICENSE("Dual MIT/GPL");

// cverify --env linux -DCVERIFY_CALLERS=1 => holds assumes=CVERIFY_CALLERS
// cverify --env linux --check deadlock -DFAULT=1 => violated
// cverify --env linux --check locking -DFAULT=2 => violated reason=held
// cverify --env linux --check memory -DCVERIFY_CALLERS=1 -DFAULT=3 => violated
// with headers: cverify --check deadlock -DFAULT=1 => violated
// with headers: cverify --check locking -DFAULT=2 => violated reason=held
// with headers: cverify --check memory -DFAULT=3 => violated
