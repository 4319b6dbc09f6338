/* The kernel's objects, with the members that drivers and the models use, under the kernel's own names. */
#pragma once
#include <cverify/state.h>

typedef struct raw_spinlock { struct __cverify_state_raw_spinlock cverify; } raw_spinlock_t;
typedef struct spinlock { struct raw_spinlock rlock; } spinlock_t;
typedef struct rwlock_t { struct __cverify_state_rwlock_t cverify; } rwlock_t;
struct mutex { struct __cverify_state_mutex cverify; };
struct rw_semaphore { struct __cverify_state_rw_semaphore cverify; };
struct semaphore { unsigned count; };
struct completion { unsigned done; };
typedef struct wait_queue_head {
  spinlock_t lock;
  struct list_head head;
  struct __cverify_state_wait_queue_head cverify;
} wait_queue_head_t;

struct task_struct { int pid; char comm[16]; struct __cverify_state_task_struct cverify; };

struct workqueue_struct;
struct work_struct { atomic_long_t data; void (*func)(struct work_struct *); struct __cverify_state_work_struct cverify; };
struct delayed_work { struct work_struct work; };
struct timer_list { void (*function)(struct timer_list *); unsigned long expires; struct __cverify_state_timer_list cverify; };
struct tasklet_struct {
  atomic_t count;
  _Bool use_callback;
  void (*callback)(struct tasklet_struct *), (*func)(unsigned long);
  unsigned long data;
  struct __cverify_state_tasklet_struct cverify;
};

typedef enum irqreturn { IRQ_NONE, IRQ_HANDLED, IRQ_WAKE_THREAD } irqreturn_t;
typedef irqreturn_t (*irq_handler_t)(int, void *);

struct module;
struct device;
struct device_node;
struct kobject { const char *name; };
struct class { const char *name; void (*dev_release)(struct device *); };
struct device_type { const char *name; void (*release)(struct device *); };
struct device {
  struct device *parent;
  struct device_driver *driver;
  void *driver_data, *platform_data;
  struct device_node *of_node;
  const struct class *class;
  const struct device_type *type;
  void (*release)(struct device *);
  struct __cverify_state_device cverify;
};
struct resource { unsigned long start, end, flags; const char *name; };
struct of_device_id { const char *name, *compatible; const void *data; };
struct acpi_device_id { const char *id; unsigned long driver_data; };
struct platform_device_id { const char *name; unsigned long driver_data; };
struct platform_device { const char *name; int id; struct device dev; const struct platform_device_id *id_entry; };
struct device_driver {
  const char *name;
  struct module *owner;
  const struct of_device_id *of_match_table;
  const struct acpi_device_id *acpi_match_table;
  const void *pm;
  _Bool suppress_bind_attrs;
};
struct platform_driver {
  int (*probe)(struct platform_device *);
  union { void (*remove)(struct platform_device *), (*remove_new)(struct platform_device *); };
  void (*shutdown)(struct platform_device *);
  struct device_driver driver;
  const struct platform_device_id *id_table;
};

struct cdev;
struct file_operations;
struct poll_table_struct;
struct vm_area_struct;
struct iov_iter;
struct inode { unsigned i_rdev; struct cdev *i_cdev; void *i_private; };
struct file {
  const struct file_operations *f_op;
  struct inode *f_inode;
  unsigned f_flags, f_mode;
  long long f_pos;
  void *private_data;
  struct __cverify_state_file cverify;
};
struct kiocb { struct file *ki_filp; long long ki_pos; };
struct file_operations {
  struct module *owner;
  long long (*llseek)(struct file *, long long, int);
  ssize_t (*read)(struct file *, char *, size_t, long long *);
  ssize_t (*write)(struct file *, const char *, size_t, long long *);
  ssize_t (*read_iter)(struct kiocb *, struct iov_iter *), (*write_iter)(struct kiocb *, struct iov_iter *);
  unsigned (*poll)(struct file *, struct poll_table_struct *);
  long (*unlocked_ioctl)(struct file *, unsigned, unsigned long), (*compat_ioctl)(struct file *, unsigned, unsigned long);
  int (*mmap)(struct file *, struct vm_area_struct *);
  int (*open)(struct inode *, struct file *), (*flush)(struct file *, void *), (*release)(struct inode *, struct file *);
  int (*fsync)(struct file *, long long, long long, int), (*fasync)(int, struct file *, int);
};
struct cdev {
  struct kobject kobj;
  struct module *owner;
  const struct file_operations *ops;
  unsigned dev, count;
  struct __cverify_state_cdev cverify;
};
/* A file's private_data points here until the driver sets it to a struct of its own. The gap keeps the points-to
   analysis from confusing that struct's members with these. */
struct miscdevice {
  int minor;
  const char *name __attribute__((__aligned__(4096)));
  const struct file_operations *fops;
  const char *nodename;
  struct device *parent, *this_device;
  unsigned short mode;
  struct __cverify_state_miscdevice cverify;
};

void might_sleep(void), __cverify_might_sleep_if(_Bool);
