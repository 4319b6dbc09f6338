/* Binding a device, what it matched, and its references (drivers/base/dd.c, core.c and platform.c, drivers/of/device.c,
   drivers/acpi/bus.c, drivers/i2c/i2c-core-base.c, drivers/spi/spi.c). */
struct i2c_client;
struct spi_device;
struct device *cverify_new_device(void);
struct device_node *cverify_new_device_node(void);

static struct device *_Atomic attached;
/* A module with drivers on two buses can probe a device of each at once. */
static __thread struct device *own;
static _Atomic _Bool is_bound, is_changing;

struct device *cverify_device(void) {
  static struct device any;
  return own ?: attached ?: &any;
}

_Bool cverify_probed(void) { return is_bound; }

void __cverify_await_binding(void) {
  __cverify_idle_until(is_bound);
  __VERIFIER_atomic_end();
}

void __cverify_note_bound(void) {
  __cverify_probed();
  is_bound = 1;
  is_changing = 0;
}

/* A device is being probed, or its managed resources are being released. */
_Bool __cverify_is_changing(void) { return is_changing; }

/* Any entry but the last, which ends the table. */
void *__cverify_any_id(const void *table, size_t entry_bytes) {
  size_t entries = table ? __cverify_block_size((void *)table) / entry_bytes : 0;
  if (entries < 2) return 0;
  return (char *)table + (entries == 2 ? 0 : cverify_below(entries - 1)) * entry_bytes;
}

/* These two stand apart, since a driver without such a table may lack its type. */
static void match_by_tree(struct device *device, const struct of_device_id *ids) {
  const struct of_device_id *id = device->cverify.of_id = __cverify_any_id(ids, sizeof *id);
  if (id) device->cverify.firmware_data = id->data;
  device->of_node = cverify_new_device_node();
}

static void match_by_acpi(struct device *device, const struct acpi_device_id *ids) {
  const struct acpi_device_id *id = device->cverify.acpi_id = __cverify_any_id(ids, sizeof *id);
  if (id) device->cverify.firmware_data = (void *)id->driver_data;
}

/* Users can do that through `driver_override` or `new_device` in sysfs. */
static _Bool is_bound_by_name(void) {
  if (!cverify_maybe()) return 0;
  __cverify_guess("whether a device is bound that no table of the driver's describes", (_Bool)0);
  return 1;
}

/* The entry of a bus's own table, which is looked up by a name that the firmware need not have from there. */
static const void *named_id(struct device *device) {
  if ((!device->cverify.of_id && !device->cverify.acpi_id) || !cverify_maybe()) return device->cverify.id;
  __cverify_guess("whether the firmware's name for the device is in the table of ids", (_Bool)0);
  return 0;
}

/* Returns whether the firmware describes the device. A driver with only such tables meets no other. */
_Bool __cverify_attach(struct device *device, struct device_driver *driver, _Bool has_ids) {
  __cverify_assumption("one device is bound to each driver at a time, and no more in all than CVERIFY_PROBES, if that is given");
  attached = own = device;
  is_changing = 1;
  device->cverify.is_attached = 1;
  device->driver = driver;
  if (!driver) return 0;
  _Bool has_tree = driver->of_match_table, has_acpi = driver->acpi_match_table;
  if ((has_tree || has_acpi) && !has_ids && is_bound_by_name()) return device->of_node = 0, 0;
  if (has_tree && ((!has_ids && !has_acpi) || !cverify_maybe())) return match_by_tree(device, driver->of_match_table), 1;
  if (has_tree && device->of_node && cverify_maybe()) __cverify_guess("whether a device with a node is matched by its name", (_Bool)0);
  else if (has_tree) device->of_node = 0;
  if (has_acpi && (!has_ids || !cverify_maybe())) return match_by_acpi(device, driver->acpi_match_table), 1;
  return 0;
}

/* What another module may have learnt of the bound device, or null. */
void *__cverify_driver_data(void) { return is_bound && !cverify_maybe() ? __atomic_load_n(&attached->driver_data, 5) : 0; }

void __cverify_await_unbinding(struct __cverify_service *registration, _Bool is_fixed) {
  if (__cverify_next_call(registration, 1) && is_fixed)
    __cverify_guess("whether a device that sysfs cannot unbind goes away", (_Bool)0);
  is_bound = 0;
}

void __cverify_detach(struct device *device) {
  is_changing = 1;
  __cverify_on_detach(device);
  is_changing = 0;
  __cverify_on_return();
  __atomic_store_n(&device->driver_data, 0, 5);
}

const void *device_get_match_data(struct device *device) { return device->cverify.firmware_data; }
const void *of_device_get_match_data(struct device *device) { return device->cverify.of_id ? device_get_match_data(device) : 0; }
const void *acpi_device_get_match_data(struct device *device) { return device->cverify.acpi_id ? device_get_match_data(device) : 0; }
const void *i2c_get_match_data(struct i2c_client *client) { return device_get_match_data(&client->dev) ?: client->dev.cverify.id_data; }
const void *spi_get_device_match_data(struct spi_device *spi) { return device_get_match_data(&spi->dev) ?: spi->dev.cverify.id_data; }
const void *i2c_client_get_device_id(struct i2c_client *client) { return named_id(&client->dev); }
const void *spi_get_device_id(struct spi_device *spi) { return named_id(&spi->dev); }

/* In the table by which the device was bound it finds that entry, and in another any or none. */
static const void *match(const void *table, size_t entry_bytes, const void *bound_by, const void *entry) {
  if (table == bound_by) return entry;
  return cverify_maybe() ? 0 : __cverify_any_id(table, entry_bytes);
}

const void *of_match_device(const struct of_device_id *ids, struct device *device) {
  if (!device->of_node) return 0;
  return match(ids, sizeof *ids, device->cverify.is_attached ? device->driver->of_match_table : 0, device->cverify.of_id);
}

/* Without a node of the device tree, the device's name may match an entry. */
const void *i2c_of_match_device(const struct of_device_id *ids, struct i2c_client *client) {
  return ids && client ? of_match_device(ids, &client->dev) ?: match(ids, sizeof *ids, 0, 0) : 0;
}

const void *of_match_node(const struct of_device_id *ids, const void *node) {
  if (!node) return 0;
  return node == cverify_device()->of_node ? of_match_device(ids, cverify_device()) : match(ids, sizeof *ids, 0, 0);
}

const void *acpi_match_device(const struct acpi_device_id *ids, struct device *device) {
  return match(ids, sizeof *ids, device->cverify.is_attached ? device->driver->acpi_match_table : 0, device->cverify.acpi_id);
}

const void *i2c_match_id(const void *ids, struct i2c_client *client) { return ids ? named_id(&client->dev) : 0; }

void device_initialize(struct device *device) { __atomic_store_n(&device->cverify.references, 1, 5); }

struct device *get_device(struct device *device) {
  if (!device) return 0;
  __VERIFIER_atomic_begin();
  device->cverify.references += device->cverify.references > 0;
  __VERIFIER_atomic_end();
  return device;
}

void put_device(struct device *device) {
  if (!device) return;
  __VERIFIER_atomic_begin();
  _Bool is_last = device->cverify.references == 1;
  device->cverify.references -= device->cverify.references > 0;
  __VERIFIER_atomic_end();
  if (!is_last) return;
  if (device->release) device->release(device);
  else if (device->type && device->type->release) device->type->release(device);
  else if (device->class && device->class->dev_release) device->class->dev_release(device);
  else cverify_keep(device);
}
