/* A module can be unloaded after its line discipline was open, though it has no close (drivers/tty/tty_ldisc.c). */
#include <linux/module.h>
#include <linux/tty.h>

static bool was_opened;

static int echo_open(struct tty_struct *tty)
{
	WRITE_ONCE(was_opened, true);
	return 0;
}

static struct tty_ldisc_ops echo_ops = { .owner = THIS_MODULE, .name = "echo", .open = echo_open };

static int __init echo_init(void)
{
	return tty_register_ldisc(&echo_ops);
}

static void __exit echo_exit(void)
{
	BUG_ON(READ_ONCE(was_opened));
	tty_unregister_ldisc(&echo_ops);
}
module_init(echo_init);
module_exit(echo_exit);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert => violated
