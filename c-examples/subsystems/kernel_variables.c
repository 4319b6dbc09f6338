/* The kernel changes its variables while a driver runs. Only jiffies is known to change in one direction. */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/module.h>

extern int acme_load;
extern unsigned long acme_history[];
extern atomic_t acme_users;
extern const int acme_revision;
extern void *acme_hook;
extern struct acme_state {
	unsigned char levels[4];
} acme_state;

static __always_inline long sample(void)
{
	switch (CASE) {
	case 1:
		return READ_ONCE(acme_load);
	case 2:
		return acme_history[2];
	case 3:
		return atomic_read(&acme_users);
	case 7: {
		int copy;

		memcpy(&copy, &acme_load, sizeof(copy));
		return copy;
	}
	case 8:
		return !READ_ONCE(acme_hook);
	case 9:
		return (long)acme_hook;
	case 10:
		return acme_state.levels[1];
	case 4:
		return acme_revision;
	default:
		return 0;
	}
}

static int __init watch_init(void)
{
	unsigned long started = jiffies;
	const volatile unsigned long *clock = &jiffies;
	long first = sample(), ticks = CASE == 12 ? *clock : 0;

	msleep(10);
	BUG_ON(first != sample());
	BUG_ON(CASE == 5 && jiffies != started);
	BUG_ON(CASE == 6 && time_before(jiffies, 0UL));
	BUG_ON(CASE == 11 && jiffies != jiffies);
	BUG_ON(CASE == 12 && ticks != *clock);
	return 0;
}
module_init(watch_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check assert => unknown reason=guess
// with headers: cverify -DCASE=2 --check assert => unknown reason=guess
// with headers: cverify -DCASE=3 --check assert => unknown reason=guess
// with headers: cverify -DCASE=4 --check assert => holds
// with headers: cverify -DCASE=5 --check assert => violated
// with headers: cverify -DCASE=6 --check assert => holds
// with headers: cverify -DCASE=7 --check assert => unknown reason=guess
// with headers: cverify -DCASE=8 --check assert => unknown reason=changes
// with headers: cverify -DCASE=9 --check assert => unknown reason=changes
// with headers: cverify -DCASE=10 --check assert => unknown reason=changes
// with headers: cverify -DCASE=11 --check assert => violated
// with headers: cverify -DCASE=12 --check assert => violated
