/* Neither a device's name nor a string from the module's loader has to be short (drivers/of/platform.c, kernel/params.c). */
#include <linux/module.h>
#include <linux/moduleparam.h>
#include <linux/platform_device.h>
#include <linux/string.h>

static char *label = "fan";
module_param(label, charp, 0444);

static int fan_probe(struct platform_device *pdev) {
  char copy[20];

#if CASE == 1
  BUG_ON(strlen(pdev->name) > 17);
#elif CASE == 2
  BUG_ON(strlen(dev_name(&pdev->dev)) > 17);
#elif CASE == 3
  strcpy(copy, pdev->name);
#elif CASE == 4
  strcpy(copy, label);
#else
  strscpy(copy, pdev->name, sizeof copy);
#endif
  return 0;
}

static struct platform_driver fan_driver = {.probe = fan_probe, .driver = {.name = "fan"}};
module_platform_driver(fan_driver);
MODULE_LICENSE("GPL");
// cverify --env linux --check assert -DCASE=1 => unknown reason=guess
// cverify --env linux --check assert -DCASE=2 => unknown reason=guess
// cverify --env linux --check memory -DCASE=3 -DCVERIFY_PROBES=1 => unknown reason=guess
// cverify --env linux --check memory -DCASE=4 -DCVERIFY_PROBES=1 => violated
// cverify --env linux --check memory -DCASE=5 -DCVERIFY_PROBES=1 => holds
