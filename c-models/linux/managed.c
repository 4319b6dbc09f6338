/* The devm_ functions' list of what to undo, newest first (drivers/base/devres.c). */
size_t strlen(const char *), __cverify_array_bytes(size_t, size_t);
void *krealloc(const void *, size_t, unsigned);

typedef struct __cverify_resource resource;

/* What is tied to a device that the driver has made, or to a parent, ends with the driver's own. */
static struct device *owner(struct device *device) {
  return __atomic_load_n(&device->cverify.is_attached, 5) ? device : cverify_device();
}

void __cverify_manage(struct device *device, resource *resource) {
  device = owner(device);
  __VERIFIER_atomic_begin();
  resource->older = device->cverify.resources;
  device->cverify.resources = resource;
  __VERIFIER_atomic_end();
}

static resource *take_newest(struct device *device) {
  __VERIFIER_atomic_begin();
  resource *newest = device->cverify.resources;
  if (newest) device->cverify.resources = newest->older;
  __VERIFIER_atomic_end();
  return newest;
}

void __cverify_on_detach(struct device *device) {
  for (resource *newest = take_newest(device); newest; newest = take_newest(device)) {
    if (newest->line) __cverify_on_release_line(newest->line);
    if (newest->service) __cverify_on_release_service(newest->service);
    if (newest->action) newest->action(newest->data);
    if (newest->release) newest->release(device, newest->record);
    cverify_free(newest->block);
    __cverify_free(newest);
  }
}

/* Takes the newest resource with this block, or else with this action, off the list. Returns whether there was one. */
static _Bool strike_off(struct device *device, const void *block, void (*action)(void *), void *data) {
  resource **link = &owner(device)->cverify.resources;
  __VERIFIER_atomic_begin();
  while (*link && (block ? (*link)->block != block : (*link)->action != action || (*link)->data != data)) link = &(*link)->older;
  resource *found = *link;
  if (found) *link = found->older;
  __VERIFIER_atomic_end();
  cverify_free(found);
  return found != 0;
}

void cverify_manage(struct device *device, void *block) {
  if (!block) return;
  resource *resource = cverify_zeroed(sizeof *resource);
  resource->block = block;
  __cverify_manage(device, resource);
}

void __cverify_manage_service(struct device *device, struct __cverify_service *service) {
  resource *resource = cverify_zeroed(sizeof *resource);
  resource->service = service;
  __cverify_manage(device, resource);
}

void *devm_kmalloc(struct device *device, size_t size, unsigned flags) {
  void *block = kmalloc(size, flags);
  cverify_manage(device, block);
  return block;
}

void *devm_kmalloc_array(struct device *device, size_t count, size_t size, unsigned flags) {
  return devm_kmalloc(device, __cverify_array_bytes(count, size), flags);
}

void devm_kfree(struct device *device, const void *block) {
  if (block) strike_off(device, block, 0, 0);
  kfree(block);
}

void *devm_krealloc(struct device *device, void *old, size_t size, unsigned flags) {
  void *block = krealloc(old, size, flags);
  if (block && old) strike_off(device, old, 0, 0);
  cverify_manage(device, block);
  return block;
}

void *devm_kmemdup(struct device *device, const void *from, size_t size, unsigned flags) {
  void *copy = devm_kmalloc(device, size, flags);
  if (copy) __cverify_copy(copy, from, size);
  return copy;
}

char *devm_kstrdup(struct device *device, const char *text, unsigned flags) {
  return text ? devm_kmemdup(device, text, strlen(text) + 1, flags) : 0;
}

char *devm_kstrdup_const(struct device *device, const char *text, unsigned flags) { return devm_kstrdup(device, text, flags); }

unsigned long devm_get_free_pages(struct device *device, unsigned flags, unsigned order) {
  return order > 10 ? 0 : (unsigned long)devm_kmalloc(device, (size_t)PAGE_BYTES << order, flags);
}

void devm_free_pages(struct device *device, unsigned long address) { devm_kfree(device, (void *)address); }

int __devm_add_action(struct device *device, void (*action)(void *), void *data) {
  might_sleep();
  if (__cverify_is_short_of_memory()) return -ENOMEM;
  resource *resource = cverify_zeroed(sizeof *resource);
  resource->action = action;
  resource->data = data;
  __cverify_manage(device, resource);
  return 0;
}

int devm_add_action(struct device *device, void (*action)(void *), void *data) { return __devm_add_action(device, action, data); }
void devm_remove_action(struct device *device, void (*action)(void *), void *data) { strike_off(device, 0, action, data); }

void devm_release_action(struct device *device, void (*action)(void *), void *data) {
  if (strike_off(device, 0, action, data)) action(data);
}

/* The resource comes first in its block, and the caller's data after it. */
void *__devres_alloc_node(void (*release)(struct device *, void *), size_t size, unsigned flags) {
  void (**block)(struct device *, void *) = kmalloc(sizeof *block + size, flags | GFP_ZERO);
  if (!block) return 0;
  *block = release;
  return block + 1;
}

void devres_free(void **record) { kfree(record ? record - 1 : 0); }

void devres_add(struct device *device, void (**record)(struct device *, void *)) {
  resource *resource = cverify_zeroed(sizeof *resource);
  resource->block = record - 1;
  resource->release = record[-1];
  resource->record = record;
  __cverify_manage(device, resource);
}
