#pragma once
#include <linux/fs.h>
struct cdev *cdev_alloc(void);
int cdev_add(struct cdev *, dev_t first, unsigned count);
void cdev_init(struct cdev *, const struct file_operations *), cdev_del(struct cdev *);
