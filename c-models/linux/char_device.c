/* Once a device is registered, processes open it, call its file operations in any order, and close it (fs/char_dev.c,
   drivers/char/misc.c). A process may instead share the file that another has open, as a thread or a child would. */
struct file *__cverify_new_file(const struct file_operations *);
_Bool __cverify_open_file(const struct file_operations *, struct file *), __cverify_close_file(const struct file_operations *, struct file *);
void __cverify_call_file(const struct file_operations *, struct file *, unsigned mode);
struct device *cverify_own_device(void);
/* Generated. Unless the driver does, two processes with a file each stand for two that share one. */
_Bool __cverify_tells_files_apart(void);
_Bool __cverify_reads_minor(void);
struct cdev;
struct miscdevice;
struct usb_interface;
struct usb_class_driver;

struct __cverify_node {
  struct __cverify_node *older;
  struct cdev *cdev;
  struct miscdevice *misc;
  /* The device that an open file holds a reference to. */
  struct device *parent;
  struct file *open_file;
  unsigned first, count;
  /* A misc device's open runs under the lock that its deregistration takes. */
  _Bool is_locked, opening, registered, pins_module;
};
typedef struct __cverify_node node;

enum { MINOR_BITS = 20, MISC_MAJOR = 10, ANY_MINOR = 255, USB_MAJOR = 180, ANY_MAJOR = 240 };

/* An open file pins the module once. Here each of its users does, so that no pin passes from one thread to another. */
static _Bool pin(node *node) { return !node->pins_module || __cverify_pin_module(); }

static void unpin(node *node) {
  if (node->pins_module) __cverify_unpin_module();
}

/* Null if that fails. */
static struct file *open_file(node *node, const struct file_operations *operations) {
  __cverify_atomic_when(!node->opening);
  if (node->registered) __cverify_check_loaded();
  _Bool found = node->registered && pin(node);
  node->opening = found && node->is_locked;
  if (!found) return __VERIFIER_atomic_end(), (struct file *)0;
  get_device(node->parent);
  struct file *file = __cverify_new_file(operations);
  file->f_inode->i_rdev = node->first + (node->count > 1 ? cverify_below(node->count) : 0);
  file->f_inode->i_cdev = node->cdev;
  file->private_data = node->misc;
  __VERIFIER_atomic_end();
  _Bool is_open = __cverify_open_file(operations, file);
  __VERIFIER_atomic_begin();
  node->opening = 0;
  if (is_open && __cverify_tells_files_apart()) node->open_file = file;
  __VERIFIER_atomic_end();
  if (is_open) return file;
  put_device(node->parent);
  unpin(node);
  return 0;
}

static struct file *share_file(node *node) {
  __VERIFIER_atomic_begin();
  struct file *file = node->open_file;
  if (!file || !file->cverify.users || !pin(node)) return __VERIFIER_atomic_end(), (struct file *)0;
  file->cverify.users++;
  __VERIFIER_atomic_end();
  return file;
}

static void run_process(void *argument, void *table) {
  node *node = argument;
  const struct file_operations *operations = table;
  __cverify_is_process = 1;
  __atomic_fetch_add(&__cverify_processes_awake, 1, 5);
  struct file *file = __cverify_tells_files_apart() && cverify_maybe() ? share_file(node) : open_file(node, operations);
  if (file) {
    unsigned calls = __cverify_setting("CVERIFY_CALLS", 0), mode = file->f_mode;
    for (unsigned made = 0; (calls == 0 || made < calls) && cverify_maybe(); made += calls != 0)
      __cverify_call_file(operations, file, mode);
    if (!node->pins_module) __cverify_check_loaded();
    if (__cverify_close_file(operations, file)) {
      /* The last close drops a reference to the cdev, however long ago that was deleted. */
      __cverify_use(node->cdev);
      put_device(node->parent);
    }
    unpin(node);
  }
  __atomic_fetch_sub(&__cverify_processes_awake, 1, 5);
}

/* Null if the registration fails. */
static node *new_node(unsigned first, unsigned count) {
  might_sleep();
  if (cverify_maybe()) return 0;
  node *node = cverify_zeroed(sizeof *node);
  node->first = first;
  node->count = count;
  return node;
}

static void publish(node *node, const struct file_operations *operations, const void *owner) {
  __cverify_assumption("CVERIFY_CALLERS processes (2 unless it is defined) use each device, each through one open file");
  if (__cverify_setting("CVERIFY_CALLS", 0)) __cverify_assumption("each process makes at most CVERIFY_CALLS calls between open and release");
  node->pins_module = owner || operations->owner;
  node->registered = 1;
  __VERIFIER_atomic_begin();
  for (unsigned i = 0; i < __cverify_setting("CVERIFY_CALLERS", 2); i++) __cverify_spawn(run_process, node, (void *)operations);
  __VERIFIER_atomic_end();
}

static void withdraw(node *node) {
  might_sleep();
  if (!node) return;
  __cverify_atomic_when(!node->opening);
  node->registered = 0;
  __VERIFIER_atomic_end();
}

void cdev_init(struct cdev *cdev, const struct file_operations *operations) {
  cdev->ops = operations;
  cdev->owner = 0;
  cdev->cverify.node = 0;
  cdev->cverify.parent = 0;
}

struct cdev *cdev_alloc(void) {
  might_sleep();
  return __cverify_is_short_of_memory() ? 0 : cverify_zeroed(sizeof(struct cdev));
}

/* A device's kobject comes first in it. */
void cdev_set_parent(struct cdev *cdev, struct device *parent) { cdev->cverify.parent = parent; }

int cdev_add(struct cdev *cdev, unsigned first, unsigned count) {
  node *node = cdev->cverify.node = new_node(first, count);
  if (!node) return -ENOMEM;
  cdev->dev = first;
  cdev->count = count;
  node->cdev = cdev;
  node->parent = get_device(cdev->cverify.parent);
  publish(node, cdev->ops, cdev->owner);
  return 0;
}

void cdev_del(struct cdev *cdev) {
  node *node = cdev->cverify.node;
  withdraw(node);
  if (node) put_device(node->parent);
}

int misc_register(struct miscdevice *misc) {
  int minor = misc->minor;
  if (__cverify_reads_minor() && minor == ANY_MINOR) minor = __cverify_guess("which minor number is free", 0U) % (1 << MINOR_BITS);
  node *node = misc->cverify.node = new_node(MISC_MAJOR << MINOR_BITS | minor, 1);
  if (!node) return -EBUSY;
  misc->this_device = cverify_own_device();
  misc->this_device->parent = misc->parent;
  misc->this_device->driver_data = misc;
  node->misc = misc;
  node->is_locked = 1;
  publish(node, misc->fops, 0);
  return 0;
}

void misc_deregister(struct miscdevice *misc) {
  __cverify_fail_if(!misc->cverify.node, "memory", "misc_deregister of a device that is not registered");
  withdraw(misc->cverify.node);
}

static node *whole_majors, *usb_node;

/* drivers/usb/core/file.c. As for a misc device, open runs under a lock that the deregistration takes. */
int usb_register_dev(struct usb_interface *interface, struct usb_class_driver *class) {
  node *node = usb_node = new_node(USB_MAJOR << MINOR_BITS | class->minor_base, 1);
  if (!node) return -ENOMEM;
  interface->minor = class->minor_base;
  node->is_locked = 1;
  publish(node, class->fops, 0);
  return 0;
}

void usb_deregister_dev(struct usb_interface *interface) {
  withdraw(usb_node);
  interface->minor = -1;
}

int __register_chrdev(unsigned major, unsigned first, unsigned count, const char *name, const struct file_operations *operations) {
  node *node = new_node((major ?: ANY_MAJOR) << MINOR_BITS | first, count);
  if (!node) return -EBUSY;
  node->older = whole_majors;
  whole_majors = node;
  publish(node, operations, 0);
  return major ? 0 : ANY_MAJOR;
}

void __unregister_chrdev(unsigned major, unsigned first) {
  for (node *node = whole_majors; node; node = node->older)
    if (node->first == (major << MINOR_BITS | first)) withdraw(node);
}

int register_chrdev_region(void) {
  might_sleep();
  return cverify_maybe() ? -EBUSY : 0;
}

int alloc_chrdev_region(unsigned *first, unsigned minor) { return register_chrdev_region() ?: (*first = ANY_MAJOR << MINOR_BITS | minor, 0); }
void unregister_chrdev_region(void) { might_sleep(); }
