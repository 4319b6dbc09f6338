#pragma once
#include <linux/device.h>
#include <linux/ioctl.h>
#include <linux/uaccess.h>

/* How many processes open each device, and how many calls each makes before it closes it (0: any number). */
#ifdef CVERIFY_CALLERS
enum { __cverify_CVERIFY_CALLERS = CVERIFY_CALLERS };
#endif
#ifdef CVERIFY_CALLS
enum { __cverify_CVERIFY_CALLS = CVERIFY_CALLS };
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
static inline unsigned imajor(const struct inode *inode) { return MAJOR(inode->i_rdev); }
static inline unsigned iminor(const struct inode *inode) { return MINOR(inode->i_rdev); }
static inline struct inode *file_inode(const struct file *file) { return file->f_inode; }
int nonseekable_open(struct inode *, struct file *), stream_open(struct inode *, struct file *);
long compat_ptr_ioctl(struct file *, unsigned, unsigned long);

static inline loff_t default_llseek(struct file *file, loff_t offset, int origin) {
  loff_t position = origin == SEEK_CUR ? (u64)READ_ONCE(file->f_pos) + offset : offset;
  if (position < 0) return -EINVAL;
  WRITE_ONCE(file->f_pos, position);
  return position;
}

ssize_t simple_read_from_buffer(void __user *, size_t count, loff_t *position, const void *from, size_t size);

int __register_chrdev(unsigned major, unsigned first, unsigned count, const char *name, const struct file_operations *);
void __unregister_chrdev(unsigned major, unsigned first, unsigned count, const char *name);
#define register_chrdev(major, name, operations) __register_chrdev(major, 0, 256, name, operations)
#define unregister_chrdev(major, name) __unregister_chrdev(major, 0, 256, name)
int register_chrdev_region(dev_t first, unsigned count, const char *name);
int alloc_chrdev_region(dev_t *first, unsigned minor, unsigned count, const char *name);
void unregister_chrdev_region(dev_t first, unsigned count);
