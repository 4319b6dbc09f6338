#pragma once
#include <linux/io.h>
#include <linux/module.h>
static inline void *dev_get_drvdata(const struct device *device) { return device->driver_data; }
static inline void dev_set_drvdata(struct device *device, void *data) { device->driver_data = data; }
static inline void *dev_get_platdata(const struct device *device) { return device->platform_data; }
char *cverify_string(void);
static inline const char *dev_name(const struct device *device) { return cverify_string(); }
struct device *get_device(struct device *);
void put_device(struct device *);
const void *device_get_match_data(const struct device *), *of_device_get_match_data(const struct device *);
#define of_match_ptr(table) (table)

void _dev_info(const struct device *, const char *format, ...);
int dev_err_probe(const struct device *, int error, const char *format, ...);
#define dev_info _dev_info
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

void *devm_kmalloc(struct device *, size_t, gfp_t), *devm_kmalloc_array(struct device *, size_t, size_t, gfp_t);
void devm_kfree(struct device *, const void *);
int devm_add_action(struct device *, void (*action)(void *), void *data);

static inline int devm_add_action_or_reset(struct device *device, void (*action)(void *), void *data) {
  int error = devm_add_action(device, action, data);
  if (error) action(data);
  return error;
}

static inline void __iomem *devm_ioremap_resource(struct device *device, const struct resource *resource) {
  return !resource ? ERR_PTR(-EINVAL) : ioremap(resource->start, resource_size(resource)) ?: ERR_PTR(-ENOMEM);
}

#define devm_kzalloc(device, size, flags) devm_kmalloc(device, size, (flags) | __GFP_ZERO)
#define devm_kcalloc(device, count, size, flags) devm_kmalloc_array(device, count, size, (flags) | __GFP_ZERO)
#define devm_ioremap(device, start, size) ioremap(start, size)
