/* pread hands read any offset from zero up, even when the file has no llseek (fs/read_write.c, fs/open.c). */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#define SERIAL_BYTES 4
static const char serial[SERIAL_BYTES] = {'A', '1', '0', '7'};

static ssize_t serial_read(struct file *file, char __user *to, size_t count, loff_t *position) {
  loff_t at = *position;

#ifdef FIXED
  if (at >= SERIAL_BYTES || !count) return 0;
#else
  if (at == SERIAL_BYTES || !count) return 0;
#endif
  if (copy_to_user(to, &serial[at], 1)) return -EFAULT;
  *position = at + 1;
  return 1;
}

static const struct file_operations serial_fops = {.owner = THIS_MODULE, .read = serial_read};
static struct miscdevice serial_device = {.minor = MISC_DYNAMIC_MINOR, .name = "serial_number", .fops = &serial_fops};
module_misc_device(serial_device);
MODULE_LICENSE("GPL");
// cverify --env linux --check memory => violated
// optimised: cverify --env linux --check memory -DFIXED => holds
