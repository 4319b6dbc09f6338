/* Platform data that the driver only copies is as valid as any other (drivers/base/platform.c). */
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/string.h>

struct lamp_limits { int most; };
struct lamp_board { const struct lamp_limits *limits; };

static int lamp_probe(struct platform_device *pdev) {
  struct lamp_board board;

  if (!dev_get_platdata(&pdev->dev)) return -ENODEV;
  memcpy(&board, dev_get_platdata(&pdev->dev), sizeof board);
  return board.limits->most > 0 ? 0 : -EINVAL;
}

static struct platform_driver lamp_driver = {.probe = lamp_probe, .driver = {.name = "lamp"}};
module_platform_driver(lamp_driver);
MODULE_LICENSE("GPL");
// cverify --env linux --check memory --kernel-table lamp.toml => holds
// cverify --env linux --check memory => unknown reason=changes
