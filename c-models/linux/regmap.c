/* drivers/base/regmap/regmap.c. A register reads as any value of the map's width, and any access may fail. */
struct map { unsigned value_bits; _Bool sleeps, calls_back; };
struct field { struct map *map; unsigned bits; };
struct reg_field;

/* A map that the driver gets from elsewhere is zeroed: it has 32 bits, and is not known to sleep. */
void *cverify_regmap(unsigned value_bits, _Bool sleeps) {
  struct map *map = cverify_zeroed(sizeof *map);
  map->value_bits = value_bits;
  map->sleeps = sleeps;
  return map;
}

void *__cverify_with_own_accessors(void *map, _Bool has_them) { return ((struct map *)map)->calls_back = has_them, map; }

_Bool __cverify_is_own_map(const void *map) { return ((const struct map *)map)->value_bits; }

static int access(struct map *map) {
  __cverify_might_sleep_if(map->sleeps);
  if (!map->value_bits && cverify_maybe()) __cverify_guess("whether this register map sleeps", (_Bool)0), might_sleep();
  if (map->calls_back) cverify_may_call_back();
  return cverify_maybe() ? cverify_errno() : 0;
}

static unsigned any_of(unsigned bits) { return __VERIFIER_nondet_uint() & (bits - 1 < 31 ? (1u << bits) - 1 : -1u); }
static size_t value_bytes(struct map *map) { return map->value_bits ? (map->value_bits + 7) / 8 : 1; }

/* A failure leaves the value unwritten. Registers in memory fail only for their clock, so drivers rightly ignore that. */
static int read_into(unsigned *value, unsigned bits, int error, _Bool is_on_bus) {
  if (!error) *value = any_of(bits);
  else if (__cverify_checks_uninit() && !is_on_bus) *value |= __cverify_guess("whether reading this register map can fail", 0u);
  return error;
}

int regmap_read(struct map *map, unsigned reg, unsigned *value) { return read_into(value, map->value_bits, access(map), map->sleeps); }
int regmap_read_bypassed(struct map *map, unsigned reg, unsigned *value) { return regmap_read(map, reg, value); }
int regmap_write(struct map *map) { return access(map); }
int regmap_write_async(struct map *map) { return access(map); }
int regmap_test_bits(struct map *map) { return access(map) ?: cverify_maybe(); }

int regmap_update_bits_base(struct map *map, unsigned reg, unsigned mask, unsigned value, _Bool *changed) {
  if (changed) *changed = cverify_maybe();
  return access(map);
}

int regmap_raw_read(struct map *map, unsigned reg, void *to, size_t bytes) {
  int error = access(map);
  if (!error) cverify_write(to, bytes);
  else if (__cverify_checks_uninit() && !map->sleeps) __cverify_guess("whether reading this register map can fail", (_Bool)0);
  return error;
}

int regmap_raw_write(struct map *map, unsigned reg, const void *from, size_t bytes) { return cverify_read(from, bytes), access(map); }
int regmap_noinc_read(struct map *map, unsigned reg, void *to, size_t bytes) { return regmap_raw_read(map, reg, to, bytes); }
int regmap_noinc_write(struct map *map, unsigned reg, const void *from, size_t bytes) { return regmap_raw_write(map, reg, from, bytes); }
int regmap_bulk_read(struct map *map, unsigned reg, void *to, size_t count) {
  if (!map->value_bits && cverify_maybe()) __cverify_guess("how wide the registers of this map are", (_Bool)0), __cverify_havoc(to);
  return regmap_raw_read(map, reg, to, count * value_bytes(map));
}

int regmap_bulk_write(struct map *map, unsigned reg, const void *from, size_t count) {
  return regmap_raw_write(map, reg, from, count * value_bytes(map));
}

int regmap_multi_reg_read(struct map *map, unsigned *regs, void *to, size_t count) {
  cverify_read(regs, count * sizeof *regs);
  return count ? regmap_bulk_read(map, 0, to, count) : -EINVAL;
}

int regmap_multi_reg_write(struct map *map) { return access(map); }
int regmap_register_patch(struct map *map) { return access(map); }
int regcache_sync(struct map *map) { return access(map); }
int regmap_get_val_bytes(struct map *map) { return map->value_bits ? value_bytes(map) : 1 << cverify_below(3); }

static struct field *new_field(struct map *map, struct reg_field layout) {
  struct field *field = cverify_zeroed(sizeof *field);
  field->map = map;
  field->bits = layout.msb - layout.lsb + 1;
  return field;
}

void *regmap_field_alloc(struct map *map, struct reg_field layout) {
  might_sleep();
  return __cverify_is_short_of_memory() ? (void *)(long)-ENOMEM : new_field(map, layout);
}

void *devm_regmap_field_alloc(void *device, struct map *map, struct reg_field layout) { return regmap_field_alloc(map, layout); }

int regmap_field_bulk_alloc(struct map *map, struct field **fields, const struct reg_field *layouts, int count) {
  might_sleep();
  if (__cverify_is_short_of_memory()) return -ENOMEM;
  for (int i = 0; i < count; i++) fields[i] = new_field(map, layouts[i]);
  return 0;
}

int devm_regmap_field_bulk_alloc(void *device, struct map *map, struct field **fields, const struct reg_field *layouts, int count) {
  return regmap_field_bulk_alloc(map, fields, layouts, count);
}

static int access_field(struct field *field) { return field->map ? access(field->map) : cverify_maybe() ? cverify_errno() : 0; }

int regmap_field_read(struct field *field, unsigned *value) {
  return read_into(value, field->bits, access_field(field), field->map && field->map->sleeps);
}

int regmap_fields_read(struct field *field, unsigned id, unsigned *value) { return regmap_field_read(field, value); }

int regmap_field_update_bits_base(struct field *field, unsigned mask, unsigned value, _Bool *changed) {
  if (changed) *changed = cverify_maybe();
  return access_field(field);
}

int regmap_fields_update_bits_base(struct field *field, unsigned id, unsigned mask, unsigned value, _Bool *changed) {
  return regmap_field_update_bits_base(field, mask, value, changed);
}

int regmap_field_test_bits(struct field *field) { return access_field(field) ?: cverify_maybe(); }
