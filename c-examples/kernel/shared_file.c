/* Threads that share one open file may be in its read and write at once, with no lock taken for them (fs/file.c). */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

struct exchange { struct mutex lock; char *prompt; /* shown until the first write */ };

#ifdef FIXED
static void enter(struct exchange *exchange) { mutex_lock(&exchange->lock); }
static void leave(struct exchange *exchange) { mutex_unlock(&exchange->lock); }
#else
static void enter(struct exchange *exchange) {}
static void leave(struct exchange *exchange) {}
#endif

static int echo_open(struct inode *inode, struct file *file) {
  struct exchange *exchange = kzalloc(sizeof(*exchange), GFP_KERNEL);

  if (!exchange) return -ENOMEM;
  exchange->prompt = kzalloc(1, GFP_KERNEL);
  mutex_init(&exchange->lock);
  file->private_data = exchange;
  return stream_open(inode, file);
}

static ssize_t echo_write(struct file *file, const char __user *from, size_t count, loff_t *position) {
  struct exchange *exchange = file->private_data;

  enter(exchange);
  kfree(exchange->prompt);
  exchange->prompt = NULL;
  leave(exchange);
  return count;
}

static ssize_t echo_read(struct file *file, char __user *to, size_t count, loff_t *position) {
  struct exchange *exchange = file->private_data;
  ssize_t result = 0;

  if (!count) return 0;
  enter(exchange);
  if (exchange->prompt) result = put_user(*exchange->prompt, to) ? -EFAULT : 1;
  leave(exchange);
  return result;
}

static int echo_release(struct inode *inode, struct file *file) {
  struct exchange *exchange = file->private_data;

  kfree(exchange->prompt);
  kfree(exchange);
  return 0;
}

static const struct file_operations echo_fops = {
  .owner = THIS_MODULE,
  .open = echo_open,
  .read = echo_read,
  .write = echo_write,
  .release = echo_release,
};
static struct miscdevice echo_device = {.minor = MISC_DYNAMIC_MINOR, .name = "echo", .fops = &echo_fops};
module_misc_device(echo_device);
MODULE_LICENSE("GPL");
// cverify --env linux --check memory => violated
// optimised: cverify --env linux --check memory -DFIXED => holds
