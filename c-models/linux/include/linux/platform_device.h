#pragma once
#include <linux/device.h>
int __platform_driver_register(struct platform_driver *, struct module *);
void platform_driver_unregister(struct platform_driver *);
#define platform_driver_register(driver) __platform_driver_register(driver, THIS_MODULE)
#define module_platform_driver(driver) module_driver(driver, platform_driver_register, platform_driver_unregister)
#define to_platform_device(device) container_of(device, struct platform_device, dev)
static inline void *platform_get_drvdata(const struct platform_device *device) { return device->dev.driver_data; }
static inline void platform_set_drvdata(struct platform_device *device, void *data) { device->dev.driver_data = data; }

int __cverify_irq_number(struct device *, unsigned index), __cverify_fixed_irq_number(int);
/* drivers/base/platform.c: there is no such line, its controller is not there yet, or it cannot be mapped. */
static inline int platform_get_irq(struct platform_device *device, unsigned index) {
#ifdef CVERIFY_IRQ
  if (!__VERIFIER_nondet_bool()) return __cverify_fixed_irq_number(CVERIFY_IRQ + index);
#else
  if (!__VERIFIER_nondet_bool()) return __cverify_irq_number(&device->dev, index);
#endif
  return __VERIFIER_nondet_bool() ? -ENXIO : __VERIFIER_nondet_bool() ? -EPROBE_DEFER : -EINVAL;
}

static inline struct resource *platform_get_resource(struct platform_device *device, unsigned type, unsigned index) {
  return request_mem_region(0, 0, NULL);
}

static inline void __iomem *devm_platform_ioremap_resource(struct platform_device *device, unsigned index) {
  return devm_ioremap_resource(&device->dev, platform_get_resource(device, IORESOURCE_MEM, index));
}
