/* An interrupt has any positive number, which stays the same (drivers/base/platform.c). */
#include <linux/module.h>
#include <linux/platform_device.h>

static int button_probe(struct platform_device *pdev) {
  int first = platform_get_irq(pdev, 0), second = platform_get_irq(pdev, 1), again = platform_get_irq(pdev, 0);

  if (first < 0 || second < 0 || again < 0) return -ENXIO;
  BUG_ON(FAULT);
  return 0;
}

static struct platform_driver button_driver = {.probe = button_probe, .driver = {.name = "button"}};
module_platform_driver(button_driver);
MODULE_LICENSE("GPL");
// cverify --env linux --check assert -DFAULT=first==7 => violated
// cverify --env linux --check assert -DFAULT=second<first => violated
// cverify --env linux --check assert -DFAULT=first==0 => holds
// cverify --env linux --check assert -DFAULT=first!=again => holds
// cverify --env linux --check assert -DFAULT=first==7 -DCVERIFY_IRQ=32 => holds assumes=CVERIFY_IRQ
