/* A count from user space is any number. */
#include <linux/miscdevice.h>

static char name[16];
static DEFINE_MUTEX(name_lock);

static ssize_t name_write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	unsigned long rest;

	if (count > sizeof(name) + (FAULT == 1))
		return -EINVAL;
	if (FAULT != 2)
		mutex_lock(&name_lock);
	rest = copy_from_user(name, from, count);
	if (FAULT != 2)
		mutex_unlock(&name_lock);
	return rest ? -EFAULT : count;
}

static ssize_t name_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	unsigned long rest;

	mutex_lock(&name_lock);
	rest = copy_to_user(to, name, FAULT == 3 ? count : min(count, sizeof(name)));
	mutex_unlock(&name_lock);
	return rest ? -EFAULT : 0;
}

static const struct file_operations name_operations = { .owner = THIS_MODULE, .read = name_read, .write = name_write };
static struct miscdevice name_device = { .minor = MISC_DYNAMIC_MINOR, .name = "name", .fops = &name_operations };
module_misc_device(name_device);

// cverify --env linux -DFAULT=0 => holds
// cverify --env linux -DFAULT=1 --check memory => violated last_line=15
// cverify --env linux -DFAULT=2 --check race => violated reason=name
// cverify --env linux -DFAULT=3 --check memory => violated last_line=26
