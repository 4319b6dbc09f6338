/* The kernel's objects, as both the headers and the models see them. No directives: models are not
   preprocessed. An `owner` is a thread's number plus one, which only the locking check reads. */
typedef struct spinlock { unsigned locked, owner; } spinlock_t, raw_spinlock_t;
typedef struct { unsigned readers; spinlock_t writer; } rwlock_t;
struct mutex { unsigned locked, owner; };
struct rw_semaphore { unsigned readers; struct mutex writer; };
struct semaphore { unsigned count; };
struct completion { unsigned done; };
struct __cverify_waiters { unsigned sleepers, wakeups; };
typedef struct wait_queue_head {
  spinlock_t lock;
  struct __cverify_waiters plain, interruptible;
} wait_queue_head_t;

struct task_struct {
  int pid;
  char comm[16];
  int (*function)(void *), result;
  _Bool started, should_stop, kicked, finished;
};

struct workqueue_struct { unsigned outstanding; _Bool ordered, busy; };
struct __cverify_job;
struct work_struct { void (*func)(struct work_struct *); struct __cverify_job *job; };
struct delayed_work { struct work_struct work; };
struct timer_list { void (*function)(struct timer_list *); unsigned long expires; struct __cverify_job *job; };
struct tasklet_struct {
  void (*callback)(struct tasklet_struct *), (*func)(unsigned long);
  unsigned long data;
  struct __cverify_job *job;
};

typedef enum irqreturn { IRQ_NONE, IRQ_HANDLED, IRQ_WAKE_THREAD } irqreturn_t;
typedef irqreturn_t (*irq_handler_t)(int, void *);

struct module;
struct class;
struct device_node;
struct kobject { const char *name; };
struct __cverify_resource;
struct device {
  struct device *parent;
  void *driver_data, *platform_data;
  struct device_node *of_node;
  struct __cverify_resource *resources;
};
struct resource { unsigned long start, end, flags; const char *name; };
struct of_device_id { const char *name, *compatible; const void *data; };
struct platform_device_id { const char *name; unsigned long driver_data; };
struct platform_device { const char *name; int id; struct device dev; };
struct device_driver {
  const char *name;
  struct module *owner;
  const struct of_device_id *of_match_table;
  const void *pm;
  _Bool suppress_bind_attrs;
};
struct platform_driver {
  int (*probe)(struct platform_device *);
  void (*remove)(struct platform_device *), (*remove_new)(struct platform_device *);
  void (*shutdown)(struct platform_device *);
  struct device_driver driver;
  const struct platform_device_id *id_table;
};

struct cdev;
struct file_operations;
struct poll_table_struct;
struct vm_area_struct;
struct kiocb;
struct iov_iter;
struct inode { unsigned i_rdev; struct cdev *i_cdev; void *i_private; };
struct file {
  const struct file_operations *f_op;
  struct inode *f_inode;
  unsigned f_flags, f_mode;
  long long f_pos;
  void *private_data;
};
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
struct __cverify_node;
struct cdev {
  struct kobject kobj;
  struct module *owner;
  const struct file_operations *ops;
  unsigned dev, count;
  struct __cverify_node *node;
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
  struct __cverify_node *node;
};

void might_sleep(void), __cverify_might_sleep_if(_Bool), __cverify_check_loaded(void);
void __cverify_enter_interrupt(unsigned char level), __cverify_leave_interrupt(void);

struct __cverify_job *__cverify_new_job(void (*serve)(void *, void *), void *object);
struct workqueue_struct *__cverify_start_job(struct __cverify_job *, unsigned char level);
void __cverify_finish_job(struct __cverify_job *, struct workqueue_struct *);
void __cverify_hold_job(struct __cverify_job *, int change), __cverify_await_job(struct __cverify_job *);
_Bool __cverify_arm_job(struct __cverify_job *, struct workqueue_struct *, _Bool counted);
_Bool __cverify_job_pending(struct __cverify_job **), __cverify_flush_job(struct __cverify_job **);
_Bool __cverify_cancel_job(struct __cverify_job **), __cverify_cancel_job_and_wait(struct __cverify_job **, _Bool for_good);
