/* One read or write of a file in sysfs (fs/sysfs/file.c and group.c, drivers/base/core.c). A device's kobject comes first in
   it, and the attributes of devices, classes and kobjects have one layout, so all are served alike. What is written comes in a
   buffer that ends with it (fs/kernfs/file.c). */
void __cverify_use_attribute(void *object, const void *attribute) {
  struct device_attribute *file = (void *)attribute;
  if (!cverify_maybe()) {
    if (file->show) file->show(object, file, cverify_zeroed(PAGE_BYTES));
  } else if (file->store) {
    size_t count = 1 + cverify_below(PAGE_BYTES);
    file->store(object, file, cverify_text(count), count);
  }
}

/* A driver's attribute is not given its own struct. */
void __cverify_use_driver_attribute(void *driver, const struct driver_attribute *file) {
  if (!cverify_maybe()) {
    if (file->show) file->show(driver, cverify_zeroed(PAGE_BYTES));
  } else if (file->store) {
    size_t count = 1 + cverify_below(PAGE_BYTES);
    file->store(driver, cverify_text(count), count);
  }
}

void __cverify_use_binary_attribute(void *object, const void *attribute) {
  struct bin_attribute *file = (void *)attribute;
  size_t size = file->size, count = 1 + cverify_below(PAGE_BYTES), position = cverify_below(size ?: (size_t)-1 / 4);
  cverify_assume(size == 0 || position + count <= size);
  _Bool writes = cverify_maybe();
  __typeof__(file->read) operation = writes ? file->write : file->read;
  if (operation) operation(cverify_zeroed(sizeof(struct file)), object, file, cverify_bytes(count + writes), position, count);
}

void __cverify_use_group(void *object, const void *argument) {
  const struct attribute_group *group = argument;
  int wanted = __VERIFIER_nondet_ushort(), index = 0;
  if (group->bin_attrs && cverify_maybe()) {
    while (group->bin_attrs[index] && index != wanted) index++;
    struct bin_attribute *file = group->bin_attrs[index];
    if (file && (!group->is_bin_visible || group->is_bin_visible(object, file, index))) __cverify_use_binary_attribute(object, file);
    return;
  }
  if (!group->attrs) return;
  while (group->attrs[index] && index != wanted) index++;
  struct attribute *file = group->attrs[index];
  if (file && (!group->is_visible || group->is_visible(object, file, index))) __cverify_use_attribute(object, file);
}
