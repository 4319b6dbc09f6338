/* An I2C adapter of another module's, which this one takes away and puts back, does not call into this one. */
#include <linux/i2c.h>
#include <linux/module.h>

extern struct i2c_adapter *board_adapter;
static struct i2c_algorithm wrapped;
static struct i2c_adapter own;

static u32 wrapped_functionality(struct i2c_adapter *adapter)
{
	return board_adapter->algo->functionality(adapter);
}

static int __init borrow_init(void)
{
	wrapped.functionality = wrapped_functionality;
	own.algo = &wrapped;
	i2c_del_adapter(board_adapter);
	return 0;
}

static void __exit borrow_exit(void)
{
	struct i2c_adapter *adapter = OWN ? &own : board_adapter;

	i2c_add_adapter(adapter);
}
module_init(borrow_init);
module_exit(borrow_exit);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DOWN=0 --check memory => unknown reason=adapter
// with headers: cverify -DOWN=1 --check memory => violated reason=unloaded
