#pragma once
#include <linux/device.h>
#include <linux/ioctl.h>
#include <linux/uaccess.h>

/* How many processes open each device, and how many calls each makes before it closes it (0: any number). */
#ifndef CVERIFY_CALLERS
#define CVERIFY_CALLERS 2
#endif
#ifndef CVERIFY_CALLS
#define CVERIFY_CALLS 0
#endif

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_EXCL 0200
#define O_TRUNC 01000
#define O_APPEND 02000
#define O_NONBLOCK 04000
#define FMODE_READ 1u
#define FMODE_WRITE 2u
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define MINORBITS 20
#define MINORMASK ((1U << MINORBITS) - 1)
#define MAJOR(number) ((unsigned)(number) >> MINORBITS)
#define MINOR(number) ((unsigned)(number) & MINORMASK)
#define MKDEV(major, minor) ((unsigned)(major) << MINORBITS | (minor))
#define no_llseek NULL
#define noop_llseek NULL
#define compat_ptr_ioctl NULL
static inline unsigned imajor(const struct inode *inode) { return MAJOR(inode->i_rdev); }
static inline unsigned iminor(const struct inode *inode) { return MINOR(inode->i_rdev); }
static inline struct inode *file_inode(const struct file *file) { return file->f_inode; }
static inline int nonseekable_open(struct inode *inode, struct file *file) { return 0; }
static inline int stream_open(struct inode *inode, struct file *file) { return 0; }

static inline loff_t default_llseek(struct file *file, loff_t offset, int origin) {
  loff_t position = origin == SEEK_CUR ? (u64)file->f_pos + offset : offset;
  return position < 0 ? -EINVAL : (file->f_pos = position);
}

static inline ssize_t simple_read_from_buffer(void __user *to, size_t count, loff_t *position, const void *from, size_t size) {
  if (*position < 0) return -EINVAL;
  if (*position >= size || count == 0) return 0;
  count = min_t(size_t, count, size - *position);
  count -= copy_to_user(to, (const char *)from + *position, count);
  *position += count;
  return count ?: -EFAULT;
}

int __cverify_register_chrdev(unsigned major, const struct file_operations *, unsigned callers, unsigned calls);
#define register_chrdev(major, name, operations) __cverify_register_chrdev(major, operations, CVERIFY_CALLERS, CVERIFY_CALLS)
void unregister_chrdev(unsigned major, const char *name);
static inline void unregister_chrdev_region(dev_t first, unsigned count) { might_sleep(); }

static inline int register_chrdev_region(dev_t first, unsigned count, const char *name) {
  might_sleep();
  return __VERIFIER_nondet_bool() ? -EBUSY : 0;
}

static inline int alloc_chrdev_region(dev_t *first, unsigned minor, unsigned count, const char *name) {
  int error = register_chrdev_region(0, count, name);
  if (!error) *first = MKDEV(240, minor);
  return error;
}
