#pragma once
#include <linux/device.h>
#define IRQF_TRIGGER_NONE 0
#define IRQF_TRIGGER_RISING 1
#define IRQF_TRIGGER_FALLING 2
#define IRQF_TRIGGER_HIGH 4
#define IRQF_TRIGGER_LOW 8
#define IRQF_SHARED 0x80
#define IRQF_ONESHOT 0x2000
#define IRQF_NO_AUTOEN 0x80000
#define IRQ_RETVAL(handled) ((handled) ? IRQ_HANDLED : IRQ_NONE)

int request_threaded_irq(unsigned, irq_handler_t, irq_handler_t, unsigned long, const char *, void *);
int devm_request_threaded_irq(struct device *, unsigned, irq_handler_t, irq_handler_t, unsigned long, const char *, void *);
void free_irq(unsigned, void *), synchronize_irq(unsigned), enable_irq(unsigned), disable_irq(unsigned), disable_irq_nosync(unsigned);
#define request_irq(irq, handler, flags, name, cookie) request_threaded_irq(irq, handler, NULL, flags, name, cookie)
#define devm_request_irq(device, irq, handler, flags, name, cookie) \
  devm_request_threaded_irq(device, irq, handler, NULL, flags, name, cookie)

#define DECLARE_TASKLET(name, function) struct tasklet_struct name = {.callback = function, .use_callback = true}
#define from_tasklet(variable, tasklet, member) container_of(tasklet, __typeof__(*variable), member)
void tasklet_setup(struct tasklet_struct *, void (*)(struct tasklet_struct *));
void tasklet_init(struct tasklet_struct *, void (*)(unsigned long), unsigned long);
void tasklet_schedule(struct tasklet_struct *), tasklet_hi_schedule(struct tasklet_struct *), tasklet_kill(struct tasklet_struct *);
void tasklet_disable(struct tasklet_struct *), tasklet_enable(struct tasklet_struct *);
