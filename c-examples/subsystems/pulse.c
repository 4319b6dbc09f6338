/* A PWM line whose `capture` reads what `apply` writes. The core holds no one lock over both. */
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pwm.h>

struct pulse {
	unsigned int period;
};

static int pulse_apply(struct pwm_chip *chip, struct pwm_device *line, const struct pwm_state *state)
{
	struct pulse *pulse = pwmchip_get_drvdata(chip);

	pulse->period = state->period;
	return 0;
}

static int pulse_capture(struct pwm_chip *chip, struct pwm_device *line, struct pwm_capture *result, unsigned long wait)
{
	struct pulse *pulse = pwmchip_get_drvdata(chip);

	result->period = pulse->period;
	return 0;
}

static const struct pwm_ops pulse_ops = { .apply = pulse_apply, .capture = pulse_capture };

static int pulse_probe(struct platform_device *device)
{
	struct pwm_chip *chip = devm_pwmchip_alloc(&device->dev, 1, sizeof(struct pulse));

	if (IS_ERR(chip))
		return PTR_ERR(chip);
	chip->ops = &pulse_ops;
	return devm_pwmchip_add(&device->dev, chip);
}

static struct platform_driver pulse_driver = { .probe = pulse_probe, .driver.name = "pulse" };
module_platform_driver(pulse_driver);

MODULE_DESCRIPTION("An example PWM line");
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check race => violated reason=period
