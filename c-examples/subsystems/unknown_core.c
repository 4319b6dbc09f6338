/* A core of which the kernel table knows nothing. Its callbacks are called all the same, and what they fail on is a guess. */
#include <linux/module.h>

struct acme_port { unsigned int lines; };
struct acme_ops { int (*get)(struct acme_port *port, unsigned int line); };
int acme_register(const struct acme_ops *ops);
void acme_unregister(const struct acme_ops *ops);

static int levels[8];

static int port_get(struct acme_port *port, unsigned int line)
{
	BUG_ON(REACHED);
	return levels[line];
}

static const struct acme_ops port_ops = { .get = port_get };

static int __init port_init(void) { return acme_register(&port_ops); }
static void __exit port_exit(void) { acme_unregister(&port_ops); }
module_init(port_init);
module_exit(port_exit);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DREACHED=1 --check assert => violated assumes=acme_ops
// with headers: cverify -DREACHED=0 --check memory => unknown reason=guess
// with headers: cverify -DREACHED=0 --check memory --kernel-table acme.toml => holds
