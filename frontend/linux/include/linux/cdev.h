#pragma once
#include <linux/fs.h>
int __cverify_cdev_add(struct cdev *, dev_t first, unsigned count, unsigned callers, unsigned calls);
#define cdev_add(cdev, first, count) __cverify_cdev_add(cdev, first, count, CVERIFY_CALLERS, CVERIFY_CALLS)
void cdev_del(struct cdev *), *__cverify_alloc_kept(size_t, int);

static inline void cdev_init(struct cdev *cdev, const struct file_operations *operations) {
  cdev->ops = operations;
  cdev->node = NULL;
}

static inline struct cdev *cdev_alloc(void) {
  might_sleep();
  return __cverify_malloc_may_fail() && __VERIFIER_nondet_bool() ? NULL : __cverify_alloc_kept(sizeof(struct cdev), true);
}
