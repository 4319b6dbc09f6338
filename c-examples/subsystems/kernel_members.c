/* The kernel changes some members of its objects while a driver holds them. Where the table does not say which, any may. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/pm_runtime.h>

struct acme_parent {
	int users;
	struct acme_parent *twin;
	const int revision;
	struct kref references;
	struct list_head children;
};
struct acme_parent *acme_find(void);
struct acme_platform_data {
	int limit;
} *acme_board(void);

static __always_inline long sample(struct net_device *net, struct acme_parent *parent, struct acme_platform_data *board)
{
	const unsigned int *mtu = &net->mtu;

	switch (CASE) {
	case 1:
		return net->mtu;
	case 2:
		return *mtu;
	case 3:
		return netif_carrier_ok(net);
	case 4:
		return net->dev.power.runtime_status;
	case 5:
		return parent->users;
	case 6:
		return !parent->twin;
	case 7:
		return parent->revision;
	case 9:
		return kref_read(&parent->references);
	case 10:
		return list_empty(&parent->children);
	case 11: {
		struct dev_pm_info copy = net->dev.power;

		return copy.runtime_status;
	}
	case 12:
		return board->limit;
	default:
		return net->dev_id;
	}
}

static int __init watch_init(void)
{
	struct net_device *net = dev_get_by_name(&init_net, "lo");
	struct acme_parent *parent = acme_find();
	struct acme_platform_data *board = acme_board();
	long first;

	if (!net || !parent || !board)
		return -ENODEV;
	first = sample(net, parent, board);
	msleep(10);
	BUG_ON(first != sample(net, parent, board));
	return 0;
}
module_init(watch_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check assert => unknown reason=guess
// with headers: cverify -DCASE=2 --check assert => unknown reason=guess
// with headers: cverify -DCASE=3 --check assert => unknown reason=guess
// with headers: cverify -DCASE=4 --check assert => unknown reason=guess
// with headers: cverify -DCASE=5 --check assert => unknown reason=guess
// with headers: cverify -DCASE=6 --check assert => unknown reason=guess
// with headers: cverify -DCASE=7 --check assert => holds
// with headers: cverify -DCASE=8 --check assert => holds
// with headers: cverify -DCASE=9 --check assert => unknown reason=guess
// with headers: cverify -DCASE=10 --check assert => unknown reason=guess
// with headers: cverify -DCASE=11 --check assert => unknown reason=guess
// with headers: cverify -DCASE=12 --check assert => unknown reason=guess
