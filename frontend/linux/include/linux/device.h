#pragma once
#include <linux/io.h>
#include <linux/module.h>
static inline void *dev_get_drvdata(const struct device *device) { return device->driver_data; }
static inline void dev_set_drvdata(struct device *device, void *data) { device->driver_data = data; }
static inline void *dev_get_platdata(const struct device *device) { return device->platform_data; }
static inline const char *dev_name(const struct device *device) { return "device"; }
static inline struct device *get_device(struct device *device) { return device; }
static inline void put_device(struct device *device) {}
#define of_match_ptr(table) (table)

static inline void dev_info(const struct device *device, const char *format, ...) {}
static inline int dev_err_probe(const struct device *device, int error, const char *format, ...) { return error; }
#define dev_crit dev_info
#define dev_err dev_info
#define dev_warn dev_info
#define dev_notice dev_info
#define dev_dbg dev_info
#define dev_err_ratelimited dev_info
#define dev_warn_ratelimited dev_info
#define dev_warn_once dev_info

/* Classes and their devices only make names in /dev and /sys. */
static inline void *__cverify_create_name(void) {
  static struct device name;
  might_sleep();
  return __VERIFIER_nondet_bool() ? ERR_PTR(-ENOMEM) : &name;
}
#define class_create(...) ((struct class *)__cverify_create_name())
#define device_create(...) ((struct device *)__cverify_create_name())
static inline void class_destroy(const struct class *class) { might_sleep(); }
static inline void device_destroy(const struct class *class, dev_t number) { might_sleep(); }

void __cverify_manage(struct device *, void (*release)(void *), void *), __cverify_unmanage(struct device *, void *);
static inline void __cverify_release_block(void *block) { kfree(block); }

static inline void *__cverify_manage_block(struct device *device, void *block) {
  if (block) __cverify_manage(device, __cverify_release_block, block);
  return block;
}

static inline void devm_kfree(struct device *device, const void *block) {
  __cverify_unmanage(device, (void *)block);
  kfree(block);
}

static inline int devm_add_action_or_reset(struct device *device, void (*action)(void *), void *data) {
  if (__cverify_malloc_may_fail() && __VERIFIER_nondet_bool()) {
    action(data);
    return -ENOMEM;
  }
  __cverify_manage(device, action, data);
  return 0;
}

static inline void __iomem *devm_ioremap_resource(struct device *device, const struct resource *resource) {
  return !resource ? ERR_PTR(-EINVAL) : ioremap(resource->start, resource_size(resource)) ?: ERR_PTR(-ENOMEM);
}

#define devm_kmalloc(device, size, flags) __cverify_manage_block(device, kmalloc(size, flags))
#define devm_kzalloc(device, size, flags) __cverify_manage_block(device, kzalloc(size, flags))
#define devm_kcalloc(device, count, size, flags) __cverify_manage_block(device, kcalloc(count, size, flags))
#define devm_ioremap(device, start, size) ioremap(start, size)
