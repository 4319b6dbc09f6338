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
void free_irq(unsigned, void *), synchronize_irq(unsigned), __cverify_mask_irq(unsigned, int change);
#define request_irq(irq, handler, flags, name, cookie) request_threaded_irq(irq, handler, NULL, flags, name, cookie)
static inline void enable_irq(unsigned irq) { __cverify_mask_irq(irq, -1); }
static inline void disable_irq_nosync(unsigned irq) { __cverify_mask_irq(irq, 1); }

static inline void disable_irq(unsigned irq) {
  disable_irq_nosync(irq);
  synchronize_irq(irq);
}

struct __cverify_managed_irq { unsigned irq; void *cookie; };

static inline void __cverify_release_irq(void *data) {
  struct __cverify_managed_irq *managed = data;
  free_irq(managed->irq, managed->cookie);
  kfree(managed);
}

static inline int devm_request_threaded_irq(struct device *device, unsigned irq, irq_handler_t handler,
                                            irq_handler_t thread, unsigned long flags, const char *name, void *cookie) {
  int error = request_threaded_irq(irq, handler, thread, flags, name, cookie);
  if (error) return error;
  struct __cverify_managed_irq *managed = __cverify_alloc(sizeof *managed, false);
  managed->irq = irq;
  managed->cookie = cookie;
  __cverify_manage(device, __cverify_release_irq, managed);
  return 0;
}
#define devm_request_irq(device, irq, handler, flags, name, cookie) \
  devm_request_threaded_irq(device, irq, handler, NULL, flags, name, cookie)

#define DECLARE_TASKLET(name, function) struct tasklet_struct name; __AT_LOAD(name, tasklet_setup(&name, function))
#define from_tasklet(variable, tasklet, member) container_of(tasklet, __typeof__(*variable), member)
#define tasklet_setup(tasklet, function) __cverify_init_tasklet(tasklet, function, NULL, 0)
#define tasklet_init(tasklet, function, argument) __cverify_init_tasklet(tasklet, NULL, function, argument)
#define tasklet_hi_schedule tasklet_schedule
void __cverify_init_tasklet(struct tasklet_struct *, void (*)(struct tasklet_struct *), void (*)(unsigned long), unsigned long);
void tasklet_schedule(struct tasklet_struct *), tasklet_kill(struct tasklet_struct *);
void tasklet_disable(struct tasklet_struct *), tasklet_enable(struct tasklet_struct *);
