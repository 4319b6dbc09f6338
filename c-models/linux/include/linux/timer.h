#pragma once
#include <linux/jiffies.h>
#include <linux/spinlock.h>
#define DEFINE_TIMER(name, callback) struct timer_list name = {.function = callback}
#define from_timer(variable, timer, member) container_of(timer, __typeof__(*variable), member)
#define timer_container_of from_timer
void init_timer_key(struct timer_list *, void (*callback)(struct timer_list *), unsigned flags), add_timer(struct timer_list *);
#define timer_setup init_timer_key
int mod_timer(struct timer_list *, unsigned long expires), timer_pending(struct timer_list *);
int timer_delete(struct timer_list *), timer_delete_sync(struct timer_list *), timer_shutdown_sync(struct timer_list *);
#define del_timer timer_delete
#define del_timer_sync timer_delete_sync
