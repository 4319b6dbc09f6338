#pragma once
#include <linux/fs.h>
#define MISC_DYNAMIC_MINOR 255
int misc_register(struct miscdevice *);
void misc_deregister(struct miscdevice *);
#define module_misc_device(misc) module_driver(misc, misc_register, misc_deregister)
