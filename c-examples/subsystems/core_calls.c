/* What the kernel's commonest services do besides the obvious. */
#include <linux/bitmap.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/idr.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/workqueue.h>

static DEFINE_SPINLOCK(lock);

#if CASE == 1
/* The buffer ends with what was written. */
static ssize_t key_store(struct device *device, struct device_attribute *file, const char *text, size_t count)
{
	return text[7] ? count : -EINVAL;
}
static DEVICE_ATTR_WO(key);
static struct attribute *box_attrs[] = { &dev_attr_key.attr, NULL };
static const struct attribute_group box_group = { .attrs = box_attrs };
static int box_probe(struct platform_device *device) { return devm_device_add_group(&device->dev, &box_group); }
#elif CASE == 2
static void box_work(struct work_struct *work) { msleep(1); }
static DECLARE_WORK(work, box_work);
static int box_probe(struct platform_device *device) { return queue_work(system_bh_wq, &work), 0; }
#elif CASE == 3
static DEFINE_IDA(numbers);

static int box_probe(struct platform_device *device)
{
	guard(spinlock)(&lock);
	return ida_alloc(&numbers, GFP_KERNEL) < 0 ? -ENOMEM : 0;
}
#elif CASE == 4
static int box_probe(struct platform_device *device)
{
	unsigned long *bits = bitmap_alloc(8, GFP_KERNEL);

	BUG_ON(bits && *bits);
	bitmap_free(bits);
	return 0;
}
#else
/* Nothing removes the file. */
static int state_show(struct seq_file *file, void *item) { return 0; }
DEFINE_SHOW_ATTRIBUTE(state);
static int box_probe(struct platform_device *device) { return debugfs_create_file("state", 0444, NULL, NULL, &state_fops), 0; }
#endif

static struct platform_driver box_driver = { .driver.name = "box", .probe = box_probe };
module_platform_driver(box_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check memory => violated last_line=16
// with headers: cverify -DCASE=2 --check locking => violated
// with headers: cverify -DCASE=3 --check locking => violated
// with headers: cverify -DCASE=4 --check assert => violated
// with headers: cverify -DCASE=5 --check memory --timeout 6 => unknown reason=debugfs
