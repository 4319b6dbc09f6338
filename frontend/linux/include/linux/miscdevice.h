#pragma once
#include <linux/fs.h>
#define MISC_DYNAMIC_MINOR 255
int __cverify_misc_register(struct miscdevice *, unsigned callers, unsigned calls);
static inline int misc_register(struct miscdevice *misc) { return __cverify_misc_register(misc, CVERIFY_CALLERS, CVERIFY_CALLS); }
void misc_deregister(struct miscdevice *);
#define module_misc_device(misc) module_driver(misc, misc_register, misc_deregister)
