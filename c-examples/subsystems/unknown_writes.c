/* A function of which only the prototype is known may change whatever it is given, though the driver has set that. */
#include <linux/module.h>
#include <linux/serial_core.h>
#include <linux/slab.h>

struct acme_request {
	int length;
	u8 *buffer;
	struct acme_request *next;
};
int acme_run(struct acme_request *request);
int acme_show(const struct acme_request *request);
int acme_fetch(void *anything);
int acme_read_pair(u16 *pair);

static int __init job_init(void)
{
#if CASE <= 5
	u8 bytes[2] = {};
	struct acme_request local = { .length = 1, .buffer = bytes }, *request = CASE == 2 ? kzalloc(sizeof(local), GFP_KERNEL) : &local;

	if (!request)
		return -ENOMEM;
	request->length = 1;
#endif
#if CASE == 1 || CASE == 2
	acme_run(request);
	BUG_ON(request->length != 1);
#elif CASE == 3
	acme_run(request);
	BUG_ON(bytes[1]);
#elif CASE == 4
	acme_run(request);
	BUG_ON(request->next);
#elif CASE == 5
	acme_show(request);
	BUG_ON(request->length != 1);
#elif CASE == 6
	int value = 0;

	acme_fetch(&value);
	BUG_ON(value);
#elif CASE == 7
	u16 pair[2] = {};

	BUG_ON(acme_read_pair(pair) && pair[1]);
#else
	/* This one has a row. */
	struct uart_port local = { .iotype = UPIO_PORT }, *port = &local;

	uart_read_port_properties(port);
	BUG_ON(port->iotype != UPIO_PORT);
#endif
	return 0;
}
module_init(job_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check assert => unknown reason=guess
// with headers: cverify -DCASE=2 --check assert => unknown reason=guess
// with headers: cverify -DCASE=3 --check assert => unknown reason=guess
// with headers: cverify -DCASE=4 --check assert => unknown reason=guess
// with headers: cverify -DCASE=5 --check assert => holds
// with headers: cverify -DCASE=6 --check assert => unknown reason=guess
// with headers: cverify -DCASE=7 --check assert => unknown reason=guess
// with headers: cverify -DCASE=8 --check assert => violated
