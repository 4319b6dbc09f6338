/* A device can be bound any number of times (drivers/base/dd.c), and static variables outlast each binding. */
#include <linux/module.h>
#include <linux/platform_device.h>

static int bindings;

static int counter_probe(struct platform_device *device) {
  BUG_ON(bindings++ == 2);
  return 0;
}

static struct platform_driver counter_driver = {.probe = counter_probe, .driver = {.name = "counter"}};
module_platform_driver(counter_driver);
// cverify --env linux --check assert => unknown reason=binding
// cverify --env linux --check assert -DCVERIFY_PROBES=2 => holds
// cverify --env linux --check assert -DCVERIFY_PROBES=3 => violated
