/* Code of another module, of which only the prototypes are known. What rests on more than those is a guess. */
#include <linux/module.h>
#include <linux/netdevice.h>

struct acme_private { int levels[4096]; };
struct acme_limit { int most; };
struct acme_board { int *pins; struct acme_limit *limits; };
extern unsigned int acme_lanes;
extern const int acme_order[2];
struct net_device *acme_alloc(void);
void acme_read(u16 *pair);
struct acme_board *acme_board(void);

static int weights[4];

static int second(const struct acme_limit *limits) { return limits[1].most; }

static int __init port_init(void)
{
	struct acme_board *board;
	struct net_device *dev;
	u16 pair[2];

	switch (CASE) {
	case 1: /* The maker adds a private area. */
		dev = acme_alloc();
		return dev ? ((struct acme_private *)netdev_priv(dev))->levels[4095] : -ENOMEM;
	case 2: /* It writes both. */
		acme_read(pair);
		if (pair[1])
			return -EIO;
		return 0;
	case 3: /* There is at least one. */
		return 64 / acme_lanes;
	case 4: /* The board's pins are in range. */
		board = acme_board();
		return board ? weights[board->pins[1]] : -ENODEV;
	case 6: /* No other number of lanes occurs. */
		switch (acme_lanes) {
		case 1:
			return 0;
		default:
			BUG();
		}
	case 7: /* The board has a table of them. */
		board = acme_board();
		return board ? second(board->limits) : -ENODEV;
	case 8: /* Whatever the library does, this is no way to go on. */
		if (!acme_board())
			return -ENODEV;
		BUG();
	case 9: /* There are never so many. */
		if (acme_lanes > 1000)
			return weights[CASE];
		return 0;
	case 10: /* Each is in range. */
		return weights[acme_order[0]];
	case 11:
		return weights[acme_lanes];
	default:
		return weights[CASE];
	}
}
module_init(port_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check memory => unknown reason=guess
// with headers: cverify -DCASE=2 --check uninit => unknown reason=guess
// with headers: cverify -DCASE=3 --check overflow => unknown reason=guess
// with headers: cverify -DCASE=4 --check memory => unknown reason=guess
// with headers: cverify -DCASE=5 --check memory => violated
// with headers: cverify -DCASE=6 --check assert => unknown reason=guess
// with headers: cverify -DCASE=7 --check memory => unknown reason=beside
// with headers: cverify -DCASE=8 --check assert => violated
// with headers: cverify -DCASE=9 --check memory => unknown reason=guess
// with headers: cverify -DCASE=10 --check memory => unknown reason=guess
// with headers: cverify -DCASE=11 --check memory => unknown reason=guess
