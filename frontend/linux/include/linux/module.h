#pragma once
#include <linux/kref.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#define THIS_MODULE ((struct module *)0)
#ifndef KBUILD_MODNAME
#define KBUILD_MODNAME "module"
#endif

/* cverify starts at these two if there is no other entry. */
#define module_init(function) int init_module(void) { return function(); }
#define module_exit(function) void cleanup_module(void) { function(); }
#define device_initcall module_init
#define subsys_initcall module_init
#define late_initcall module_init
#define module_driver(driver, add, remove) \
  int init_module(void) { return add(&(driver)); } \
  void cleanup_module(void) { remove(&(driver)); }

#define MODULE_INFO(...) extern int __cverify_no_declaration
#define MODULE_LICENSE MODULE_INFO
#define MODULE_AUTHOR MODULE_INFO
#define MODULE_DESCRIPTION MODULE_INFO
#define MODULE_VERSION MODULE_INFO
#define MODULE_ALIAS MODULE_INFO
#define MODULE_ALIAS_MISCDEV MODULE_INFO
#define MODULE_DEVICE_TABLE MODULE_INFO
#define MODULE_PARM_DESC MODULE_INFO
/* A parameter keeps the value that the source gives it. */
#define module_param MODULE_INFO
#define module_param_named MODULE_INFO
#define module_param_array MODULE_INFO
#define module_param_string MODULE_INFO
#define S_IRUGO 0444
#define S_IRUSR 0400
#define S_IWUSR 0200

bool __cverify_pin_module(void);
void __cverify_unpin_module(void);
#define try_module_get(module) __cverify_pin_module()
#define __module_get(module) ((void)__cverify_pin_module())
#define module_put(module) __cverify_unpin_module()
