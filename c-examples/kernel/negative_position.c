/* A negative position is refused before read is called, whatever llseek stored (rw_verify_area in fs/read_write.c). */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#define ROM_BYTES 4
static const char rom[ROM_BYTES] = {0x55, 0x2a, 0x01, 0x7f};

static loff_t rom_llseek(struct file *file, loff_t offset, int whence) {
  if (whence != SEEK_SET) return -EINVAL;
  file->f_pos = offset;
  return offset;
}

static ssize_t rom_read(struct file *file, char __user *to, size_t count, loff_t *position) {
#ifdef FIXED
  loff_t at = *position;
#else
  int at = *position; /* a large position turns negative here */
#endif

  if (at >= ROM_BYTES || !count) return 0;
  if (put_user(rom[at], to)) return -EFAULT;
  *position = at + 1;
  return 1;
}

static const struct file_operations rom_fops = {.owner = THIS_MODULE, .llseek = rom_llseek, .read = rom_read};
static struct miscdevice rom_device = {.minor = MISC_DYNAMIC_MINOR, .name = "rom", .fops = &rom_fops};
module_misc_device(rom_device);
MODULE_LICENSE("GPL");
// cverify --env linux --check memory => violated
// optimised: cverify --env linux --check memory -DFIXED => holds
