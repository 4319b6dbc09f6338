/* A hot-pluggable display panel. It can be unplugged while processes have it open, so its state is
 * reference counted: the binding holds one reference and each open file another.
 *
 * -DFAULT=1  open takes its reference after it has dropped the lock
 * -DFAULT=2  write does not notice that the panel is gone
 * -DFAULT=3  a refused open keeps its reference
 */
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#ifndef FAULT
#define FAULT 0
#endif

#define PANEL_COLUMNS 8
#define REG_POWER 0x00
#define REG_CURSOR 0x04
#define REG_DATA 0x08

#define PANEL_CLAIM _IO('p', 0)
#define PANEL_BLANK _IO('p', 1)

struct panel {
	struct kref ref;

	/* Protects all that follows. */
	struct mutex lock;
	/* The registers and the frame go away with the hardware. */
	bool present;
	void __iomem *registers;
	u8 *frame;
	unsigned int users;
	/* The file that keeps all others from opening the panel. */
	struct file *claimant;
};

/* Protects the_panel, and keeps it alive until open has its reference. */
static DEFINE_MUTEX(registry_lock);
static struct panel *the_panel;

static void panel_free(struct kref *ref)
{
	struct panel *panel = container_of(ref, struct panel, ref);

	BUG_ON(panel->users);
	mutex_destroy(&panel->lock);
	kfree(panel);
}

static struct panel *panel_get(void)
{
	struct panel *panel;

	mutex_lock(&registry_lock);
	panel = the_panel;
	if (panel && FAULT != 1)
		kref_get(&panel->ref);
	mutex_unlock(&registry_lock);
	if (panel && FAULT == 1)
		kref_get(&panel->ref);
	return panel;
}

static void panel_put(struct panel *panel)
{
	kref_put(&panel->ref, panel_free);
}

/* Called with the lock held. */
static void panel_refresh(struct panel *panel)
{
	unsigned int column;

	writel(0, panel->registers + REG_CURSOR);
	for (column = 0; column < PANEL_COLUMNS; column++)
		writeb(panel->frame[column], panel->registers + REG_DATA);
}

static int panel_open(struct inode *inode, struct file *file)
{
	struct panel *panel = panel_get();
	int error = 0;

	if (!panel)
		return -ENODEV;

	mutex_lock(&panel->lock);
	if (!panel->present)
		error = -ENODEV;
	else if (panel->claimant)
		error = -EBUSY;
	else if (panel->users++ == 0)
		writel(1, panel->registers + REG_POWER);
	mutex_unlock(&panel->lock);

	if (error) {
		if (FAULT != 3)
			panel_put(panel);
		return error;
	}
	file->private_data = panel;
	return nonseekable_open(inode, file);
}

static int panel_release(struct inode *inode, struct file *file)
{
	struct panel *panel = file->private_data;

	mutex_lock(&panel->lock);
	if (panel->claimant == file)
		panel->claimant = NULL;
	if (--panel->users == 0 && panel->present)
		writel(0, panel->registers + REG_POWER);
	mutex_unlock(&panel->lock);

	panel_put(panel);
	return 0;
}

static ssize_t panel_write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	struct panel *panel = file->private_data;
	ssize_t result = PANEL_COLUMNS;

	if (count != PANEL_COLUMNS)
		return -EINVAL;
	if (mutex_lock_interruptible(&panel->lock))
		return -ERESTARTSYS;

	if (!panel->present && FAULT != 2)
		result = -ENODEV;
	else if (copy_from_user(panel->frame, from, PANEL_COLUMNS))
		result = -EFAULT;
	else
		panel_refresh(panel);

	mutex_unlock(&panel->lock);
	return result;
}

static long panel_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct panel *panel = file->private_data;
	long error = 0;

	mutex_lock(&panel->lock);
	if (!panel->present) {
		error = -ENODEV;
		goto unlock;
	}

	switch (command) {
	case PANEL_CLAIM:
		if (panel->users == 1)
			panel->claimant = file;
		else
			error = -EBUSY;
		break;
	case PANEL_BLANK:
		memset(panel->frame, 0, PANEL_COLUMNS);
		panel_refresh(panel);
		break;
	default:
		error = -ENOTTY;
	}
unlock:
	mutex_unlock(&panel->lock);
	return error;
}

static const struct file_operations panel_operations = {
	.owner = THIS_MODULE,
	.open = panel_open,
	.release = panel_release,
	.write = panel_write,
	.unlocked_ioctl = panel_ioctl,
};

static struct miscdevice panel_node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "panel",
	.fops = &panel_operations,
};

static int panel_probe(struct platform_device *pdev)
{
	void __iomem *registers = devm_platform_ioremap_resource(pdev, 0);
	struct panel *panel;

	if (IS_ERR(registers))
		return PTR_ERR(registers);
	panel = kzalloc(sizeof(*panel), GFP_KERNEL);
	if (!panel)
		return -ENOMEM;
	panel->frame = kzalloc(PANEL_COLUMNS, GFP_KERNEL);
	if (!panel->frame) {
		kfree(panel);
		return -ENOMEM;
	}
	kref_init(&panel->ref);
	mutex_init(&panel->lock);
	panel->registers = registers;
	panel->present = true;
	platform_set_drvdata(pdev, panel);

	mutex_lock(&registry_lock);
	the_panel = panel;
	mutex_unlock(&registry_lock);
	return 0;
}

static void panel_remove(struct platform_device *pdev)
{
	struct panel *panel = platform_get_drvdata(pdev);

	mutex_lock(&registry_lock);
	the_panel = NULL;
	mutex_unlock(&registry_lock);

	mutex_lock(&panel->lock);
	panel->present = false;
	kfree(panel->frame);
	mutex_unlock(&panel->lock);

	panel_put(panel);
}

static struct platform_driver panel_driver = {
	.probe = panel_probe,
	.remove = panel_remove,
	.driver = { .name = "panel" },
};

static int __init panel_init(void)
{
	int error = platform_driver_register(&panel_driver);

	if (error)
		return error;
	error = misc_register(&panel_node);
	if (error)
		platform_driver_unregister(&panel_driver);
	return error;
}

static void __exit panel_exit(void)
{
	misc_deregister(&panel_node);
	platform_driver_unregister(&panel_driver);
}

module_init(panel_init);
module_exit(panel_exit);
MODULE_DESCRIPTION("A hot-pluggable character display");
MODULE_LICENSE("Dual MIT/GPL");

// cverify --env linux -DCVERIFY_PROBES=1 => holds
// cverify --env linux --check memory -DFAULT=1 => violated
// cverify --env linux --check memory -DFAULT=2 => violated
// cverify --env linux --check memory -DFAULT=3 => violated
// with headers: cverify --check memory -DFAULT=1 => violated
// with headers: cverify --check memory -DFAULT=2 => violated
// with headers: cverify --check memory -DFAULT=3 => violated
