#pragma once
#include <linux/types.h>
#define KERN_EMERG ""
#define KERN_ALERT ""
#define KERN_CRIT ""
#define KERN_ERR ""
#define KERN_WARNING ""
#define KERN_NOTICE ""
#define KERN_INFO ""
#define KERN_DEBUG ""
#define KERN_CONT ""
int _printk(const char *format, ...);
#define printk _printk
#define printk_ratelimited printk
#define pr_emerg printk
#define pr_alert printk
#define pr_crit printk
#define pr_err printk
#define pr_warn printk
#define pr_notice printk
#define pr_info printk
#define pr_cont printk
#define pr_debug printk
#define pr_err_ratelimited printk
#define pr_warn_ratelimited printk
#define pr_warn_once printk
#define pr_info_once printk
