/* What the models keep in the kernel's structs. `struct __cverify_state_TAG` becomes the member `cverify` of `struct TAG`,
   and starts as zero. No directives: it is not preprocessed for the kernel's own headers. */

_Bool __cverify_was_done_once(void);

/* An `owner` is a thread's number plus one, which only the locking check reads. */
struct __cverify_state_raw_spinlock { unsigned locked, owner; };
struct __cverify_state_mutex { unsigned locked, owner; };
struct __cverify_state_rwlock_t { unsigned readers, writers_waiting; struct __cverify_state_raw_spinlock writer; };
struct __cverify_state_rw_semaphore { unsigned readers, writers_waiting; struct __cverify_state_mutex writer; };

struct __cverify_waiters { unsigned sleepers, wakeups; };
struct __cverify_state_wait_queue_head { struct __cverify_waiters plain, interruptible; };

struct __cverify_state_task_struct {
  int (*function)(void *), result;
  _Bool started, should_stop, kicked, finished;
  unsigned char references;
};

struct __cverify_state_work_struct { struct __cverify_job *job; };
struct __cverify_state_timer_list { struct __cverify_job *job; };
struct __cverify_state_hrtimer { struct __cverify_job *job; };
struct __cverify_state_tasklet_struct { struct __cverify_job *job; };
struct __cverify_state_urb { struct __cverify_transfer *transfer; };

struct __cverify_state_cdev { struct __cverify_node *node; struct device *parent; };
struct __cverify_state_miscdevice { struct __cverify_node *node; };
struct __cverify_state_file { unsigned char users; };

struct __cverify_state_device {
  struct __cverify_resource *resources;
  /* The entries that matched, in the table of the bus and in that of the firmware, and their data. */
  const void *id, *id_data, *of_id, *acpi_id, *firmware_data;
  /* The interrupt numbers that the driver has asked for. */
  struct __cverify_irq_number *irqs;
  /* Counted only for a device that the driver has initialised. */
  unsigned char references;
  _Bool is_attached;
  /* Of a USB device, while its driver is disconnected. */
  _Bool has_endpoints_disabled;
};
