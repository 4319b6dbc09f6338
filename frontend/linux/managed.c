/* The devm_ functions' list of what to undo, newest first. */
struct __cverify_resource { void (*release)(void *); void *data; struct __cverify_resource *older; };

void __cverify_manage(struct device *device, void (*release)(void *), void *data) {
  struct __cverify_resource *resource = __cverify_alloc_kept(sizeof *resource, 0);
  resource->release = release;
  resource->data = data;
  __VERIFIER_atomic_begin();
  resource->older = device->resources;
  device->resources = resource;
  __VERIFIER_atomic_end();
}

/* Takes the resource with this data off the list, without releasing it. */
void __cverify_unmanage(struct device *device, void *data) {
  __VERIFIER_atomic_begin();
  struct __cverify_resource **link = &device->resources;
  while (*link && (*link)->data != data) link = &(*link)->older;
  if (*link) *link = (*link)->older;
  __VERIFIER_atomic_end();
}

void __cverify_on_unbind(struct device *device) {
  while (device->resources) {
    struct __cverify_resource *resource = device->resources;
    device->resources = resource->older;
    resource->release(resource->data);
    __cverify_free(resource);
  }
}
