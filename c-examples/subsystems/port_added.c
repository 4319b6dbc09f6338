/* Adding a serial port of a known type powers it and sets its modem lines, before any startup (drivers/tty/serial/serial_core.c).
 *
 * -DFAULT=1  the driver finishes setting up only after it has added the port
 */
#include <linux/module.h>
#include <linux/serial_core.h>

static bool is_ready;

static int line_startup(struct uart_port *port)
{
	WRITE_ONCE(is_ready, true);
	return 0;
}

static void line_set_mctrl(struct uart_port *port, unsigned int lines)
{
	BUG_ON(!READ_ONCE(is_ready));
}

static const struct uart_ops line_ops = { .startup = line_startup, .set_mctrl = line_set_mctrl };
static struct uart_port line_port = { .ops = &line_ops, .iobase = 0x3f8, .type = PORT_16550 };
static struct uart_driver line_driver = { .nr = 1 };

static int __init line_init(void)
{
	int error = uart_register_driver(&line_driver);

	WRITE_ONCE(is_ready, FAULT != 1);
	error = error ?: uart_add_one_port(&line_driver, &line_port);
	WRITE_ONCE(is_ready, true);
	return error;
}
module_init(line_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DFAULT=0 --check assert => holds
// with headers: cverify -DFAULT=1 --check assert => violated last_line=18
