/* Managed resources are released newest first, so the handler must be requested after what it uses. */
#include <linux/interrupt.h>
#include <linux/platform_device.h>

struct button { u8 *state; };

static irqreturn_t button_interrupt(int irq, void *cookie)
{
	struct button *button = cookie;
	u8 *state = READ_ONCE(button->state);

	if (state)
		*state = 1;
	return IRQ_HANDLED;
}

static int button_probe(struct platform_device *pdev)
{
	struct button *button = devm_kzalloc(&pdev->dev, sizeof(*button), GFP_KERNEL);

	if (!button)
		return -ENOMEM;
	if (FAULT && devm_request_irq(&pdev->dev, 5, button_interrupt, 0, "button", button))
		return -EBUSY;
	WRITE_ONCE(button->state, devm_kzalloc(&pdev->dev, 1, GFP_KERNEL));
	return FAULT ? 0 : devm_request_irq(&pdev->dev, 5, button_interrupt, 0, "button", button);
}

static struct platform_driver button_driver = { .probe = button_probe };
module_platform_driver(button_driver);

// cverify --env linux -DFAULT=0 => holds
// cverify --env linux -DFAULT=1 --check memory => violated last_line=13
