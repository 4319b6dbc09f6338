/* Once a device is registered, processes open it, call its file operations in any order, and close it. */
extern __thread _Bool __cverify_is_process;
extern unsigned __cverify_processes_awake;
_Bool __cverify_pin_module(void);
void __cverify_unpin_module(void);

struct __cverify_node {
  struct cdev *cdev;
  struct miscdevice *misc;
  unsigned first, count, calls;
  /* A misc device's open runs under the lock that its deregistration takes. */
  _Bool registered, opening;
};
typedef struct __cverify_node node;

enum { O_RDWR = 2, O_NONBLOCK = 04000, FMODE_READ_WRITE = 3, MINOR_BITS = 20, MISC_MAJOR = 10, ANY_MAJOR = 240 };
enum { MAX_TRANSFER = 0x7ffff000, USER_ADDRESS = 0x10000 };

static size_t any_count(void) {
  unsigned count = __VERIFIER_nondet_uint();
  __VERIFIER_assume(count <= MAX_TRANSFER);
  return count;
}

static void call_any_operation(const struct file_operations *operations, struct file *file) {
  if (operations->read && __VERIFIER_nondet_bool())
    operations->read(file, (char *)USER_ADDRESS, any_count(), &file->f_pos);
  else if (operations->write && __VERIFIER_nondet_bool())
    operations->write(file, (char *)USER_ADDRESS, any_count(), &file->f_pos);
  else if (operations->unlocked_ioctl && __VERIFIER_nondet_bool())
    operations->unlocked_ioctl(file, __VERIFIER_nondet_uint(), __VERIFIER_nondet_ulong());
  else if (operations->poll && __VERIFIER_nondet_bool())
    operations->poll(file, 0);
  else if (operations->llseek && __VERIFIER_nondet_bool())
    operations->llseek(file, __VERIFIER_nondet_longlong(), __VERIFIER_nondet_uchar() % 5);
  else if (operations->fsync && __VERIFIER_nondet_bool())
    operations->fsync(file, 0, -1ULL / 2, __VERIFIER_nondet_bool());
  __cverify_on_return();
}

static _Bool begin_open(node *node) {
  __cverify_atomic_when(!node->opening);
  if (node->registered) __cverify_check_loaded();
  _Bool found = node->registered && __cverify_pin_module();
  node->opening = found && node->misc;
  __cverify_processes_awake += found;
  __VERIFIER_atomic_end();
  return found;
}

static void use_file(const struct file_operations *operations, struct file *file, unsigned calls) {
  if (operations->mmap || operations->read_iter || operations->write_iter || operations->fasync)
    __cverify_assumption("mmap, read_iter, write_iter and fasync are never called");
  for (unsigned made = 0; (calls == 0 || made < calls) && __VERIFIER_nondet_bool(); made += calls != 0)
    call_any_operation(operations, file);
  if (operations->flush) operations->flush(file, 0);
  if (operations->release) operations->release(file->f_inode, file);
  __cverify_on_return();
}

static void run_process(void *argument, void *operations_argument) {
  node *node = argument;
  const struct file_operations *operations = operations_argument;
  __cverify_is_process = 1;
  if (!begin_open(node)) return;
  unsigned minor = 0;
  if (node->count > 1) {
    minor = __VERIFIER_nondet_uint();
    __VERIFIER_assume(minor < node->count);
  }
  struct inode inode = {node->first + minor, node->cdev, 0};
  struct file file = {operations, &inode, O_RDWR | (__VERIFIER_nondet_bool() ? O_NONBLOCK : 0), FMODE_READ_WRITE, 0, node->misc};
  _Bool opened = !operations->open || operations->open(&inode, &file) == 0;
  __cverify_on_return();
  __atomic_store_n(&node->opening, 0, 5);
  if (opened) use_file(operations, &file, node->calls);
  __VERIFIER_atomic_begin();
  __cverify_processes_awake--;
  __cverify_unpin_module();
  __VERIFIER_atomic_end();
}

/* Null if the registration fails. */
static node *new_node(unsigned first, unsigned count) {
  might_sleep();
  if (__VERIFIER_nondet_bool()) return 0;
  node *node = __cverify_alloc_kept(sizeof *node, 1);
  node->first = first;
  node->count = count;
  return node;
}

static void publish(node *node, const struct file_operations *operations, unsigned callers, unsigned calls) {
  __cverify_assumption("CVERIFY_CALLERS processes (2 unless it is defined) open each device, once each, and share no open file");
  if (calls != 0) __cverify_assumption("each process makes at most CVERIFY_CALLS calls between open and release");
  node->calls = calls;
  node->registered = 1;
  __VERIFIER_atomic_begin();
  for (unsigned i = 0; i < callers; i++) __cverify_spawn(run_process, node, (void *)operations);
  __VERIFIER_atomic_end();
}

static void withdraw(node *node) {
  might_sleep();
  if (!node) return;
  __cverify_atomic_when(!node->opening);
  node->registered = 0;
  __VERIFIER_atomic_end();
}

int __cverify_cdev_add(struct cdev *cdev, unsigned first, unsigned count, unsigned callers, unsigned calls) {
  node *node = cdev->node = new_node(first, count);
  if (!node) return -ENOMEM;
  cdev->dev = first;
  cdev->count = count;
  node->cdev = cdev;
  publish(node, cdev->ops, callers, calls);
  return 0;
}

void cdev_del(struct cdev *cdev) { withdraw(cdev->node); }

int __cverify_misc_register(struct miscdevice *misc, unsigned callers, unsigned calls) {
  static struct device device;
  node *node = misc->node = new_node(MISC_MAJOR << MINOR_BITS | misc->minor, 1);
  if (!node) return -EBUSY;
  misc->this_device = &device;
  node->misc = misc;
  publish(node, misc->fops, callers, calls);
  return 0;
}

void misc_deregister(struct miscdevice *misc) {
  __cverify_fail_if(!misc->node, "memory", "misc_deregister of a device that is not registered");
  withdraw(misc->node);
}

static node *whole_major;

int __cverify_register_chrdev(unsigned major, const struct file_operations *operations, unsigned callers, unsigned calls) {
  if (whole_major) __cverify_unsupported("a second register_chrdev");
  whole_major = new_node((major ? major : ANY_MAJOR) << MINOR_BITS, 256);
  if (!whole_major) return -EBUSY;
  publish(whole_major, operations, callers, calls);
  return major ? 0 : ANY_MAJOR;
}

void unregister_chrdev(unsigned major, const char *name) {
  withdraw(whole_major);
  whole_major = 0;
}
