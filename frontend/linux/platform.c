/* One device matches the driver. It is probed at registration, and may be unbound at any later time. */
void __cverify_on_unbind(struct device *);
enum { UNBOUND, BOUND, UNBINDING };
static struct platform_device device = {.name = "device"};
static unsigned char state;
static _Bool registered;

static void unbind(struct platform_driver *driver) {
  __cverify_atomic_when(state != UNBINDING);
  _Bool bound = state == BOUND;
  if (bound) state = UNBINDING;
  __VERIFIER_atomic_end();
  if (!bound) return;
  if (driver->remove) driver->remove(&device);
  else if (driver->remove_new) driver->remove_new(&device);
  __cverify_on_return();
  __cverify_on_unbind(&device.dev);
  device.dev.driver_data = 0;
  __atomic_store_n(&state, UNBOUND, 5);
}

static void unplug(void *driver, void *unused) {
  __cverify_optionally();
  unbind(driver);
}

/* Returns whether the device is bound and can be unplugged. */
static _Bool probe(struct platform_driver *driver) {
  might_sleep();
  __cverify_assumption("one device is bound to the platform driver, once; power management and shutdown are never called");
  if (registered) __cverify_unsupported("a second platform driver");
  registered = 1;
  int error = driver->probe ? driver->probe(&device) : 0;
  __cverify_on_return();
  if (error) {
    __cverify_on_unbind(&device.dev);
    device.dev.driver_data = 0;
    return 0;
  }
  state = BOUND;
  return !driver->driver.suppress_bind_attrs;
}

int platform_driver_register(struct platform_driver *driver) {
  if (probe(driver)) __cverify_spawn(unplug, driver, 0);
  return 0;
}

/* Where the module's exit only unregisters the driver, the module's own thread can do the unplugging. */
static struct platform_driver *sole_driver;

int __cverify_register_sole_driver(struct platform_driver *driver) {
  if (probe(driver)) sole_driver = driver;
  return 0;
}

void __cverify_on_loaded(void) {
  if (sole_driver) unplug(sole_driver, 0);
}

void platform_driver_unregister(struct platform_driver *driver) {
  might_sleep();
  unbind(driver);
}
