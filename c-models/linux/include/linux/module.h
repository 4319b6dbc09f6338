#pragma once
#include <linux/kref.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
static char __this_module;
#define THIS_MODULE ((struct module *)&__this_module)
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

/* The environment reads a parameter's type from the name of its operations. */
struct kparam_string { unsigned maxlen; char *string; };
struct kparam_array { unsigned max, *num; int ops; void *elem; };
struct kernel_param { int ops; umode_t perm; union { void *arg; const struct kparam_string *str; const struct kparam_array *arr; }; };
enum { param_ops_byte, param_ops_short, param_ops_ushort, param_ops_int, param_ops_uint, param_ops_hexint, param_ops_long,
       param_ops_ulong, param_ops_ullong, param_ops_bool, param_ops_invbool, param_ops_charp, param_ops_string };
#define __module_param(name, ops, perm, ...) static const struct kernel_param __param_##name = {ops, perm, __VA_ARGS__}
#define module_param(name, type, perm) __module_param(name, param_ops_##type, perm, .arg = &name)
#define module_param_named(name, variable, type, perm) __module_param(name, param_ops_##type, perm, .arg = &variable)
#define module_param_array(name, type, count, perm) \
  static const struct kparam_array __param_arr_##name = {ARRAY_SIZE(name), (unsigned *)(count), param_ops_##type, name}; \
  __module_param(name, 0, perm, .arr = &__param_arr_##name)
#define module_param_string(name, text, size, perm) \
  static const struct kparam_string __param_string_##name = {size, text}; \
  __module_param(name, param_ops_string, perm, .str = &__param_string_##name)
#define S_IRUGO 0444
#define S_IRUSR 0400
#define S_IWUSR 0200

bool try_module_get(struct module *);
void __module_get(struct module *), module_put(struct module *);
