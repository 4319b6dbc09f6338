/* Seen by every model of the kernel, and by the generated environment. Models contain no preprocessor directive. They are
   typed in the driver's file scope, so a tag means the struct of the driver's own headers. */
struct device;
struct device_driver;
struct driver_attribute;
struct file_operations;
struct mutex;
struct platform_device;
struct raw_spinlock;
struct task_struct;
struct timer_list;
struct tasklet_struct;
struct work_struct;

enum { EINTR = 4, EFAULT = 14, ENODEV = 19, ERESTARTSYS = 512, PAGE_BYTES = 4096 };
/* A device tree has at most 2 MiB, and no other source of strings has as much. */
enum { LONGEST_STRING = (2 << 20) - 1 };
enum { GFP_ZERO = 0x100, GFP_MAY_SLEEP = 0x400, GFP_NO_FAIL = 0x8000, GFP_USUAL = 0xcc0 };

/* For the C of the kernel table; docs/kernel-table.md says what each does. */
_Bool cverify_maybe(void), cverify_probed(void);
unsigned long cverify_any(void), cverify_below(unsigned long);
long cverify_between(long, long);
int cverify_errno(void);
void cverify_assume(_Bool), cverify_sleep(void), cverify_may_call_back(void);
void cverify_read(const void *, size_t), cverify_write(void *, size_t), cverify_transfer(const void *, void *, size_t);
void *cverify_bytes(size_t), *cverify_zeroed(size_t), *cverify_owned(size_t), *cverify_pick(const void *);
void *cverify_registers(void), *cverify_regmap(unsigned value_bits, _Bool sleeps);
char *cverify_string(void), *cverify_text(size_t longest);
void cverify_free(const void *), cverify_keep(const void *), cverify_manage(struct device *, void *);
struct device *cverify_device(void);

void *__cverify_outside(unsigned range), __cverify_use(const void *), __cverify_write_string(char *, size_t);
char *__cverify_page_of_text(void);
size_t __cverify_measured(const char *, size_t length);
void __cverify_set_asleep(_Bool);
void *__cverify_at(void *, char), *__cverify_onwards(const void *);
_Bool __cverify_is_short_of_memory(void), __cverify_is_error(const void *);
void *kmalloc(size_t, unsigned flags), kfree(const void *);

/* Contexts. The first three are those of prelude.h. */
enum { PROCESS, SOFTIRQ, INTERRUPT, ATOMIC };
extern __thread unsigned __cverify_mutexes_held, __cverify_preemption_off;
void might_sleep(void), __cverify_might_sleep_if(_Bool);
void __cverify_enter_interrupt(unsigned char level), __cverify_leave_interrupt(void);
void local_bh_disable(void), local_bh_enable(void), arch_local_irq_restore(unsigned long);
unsigned long arch_local_irq_save(void);

/* Who a thread is. Both stay zero in the threads that the command line starts. */
extern __thread struct task_struct *__cverify_kthread;
extern __thread _Bool __cverify_is_process;
/* The processes that have a device open and are not asleep on a wait queue. */
extern unsigned __cverify_processes_awake;
/* How many interrupts, transfers and registrations could end a wait. While there is one, waiting is no deadlock. */
extern _Atomic unsigned char __cverify_event_sources;
_Bool __cverify_expects_event(void);
void __cverify_on_interrupt(void), __cverify_on_line_disabled(int change);

_Bool __cverify_pin_module(void), __cverify_finish_load(int), __cverify_next_change(void), __cverify_is_gone(void);
void __cverify_unpin_module(void), __cverify_check_loaded(void), __cverify_begin_unload(void), __cverify_finish_unload(void);

struct __cverify_queue { unsigned outstanding; _Bool ordered, busy, in_softirq; };
struct __cverify_job;
struct __cverify_job *__cverify_new_job(void (*serve)(void *, void *), void *object);
struct __cverify_queue *__cverify_start_job(struct __cverify_job *, unsigned char level);
void __cverify_finish_job(struct __cverify_job *, struct __cverify_queue *), __cverify_finish_in_interrupt(struct __cverify_job *);
void __cverify_hold_job(struct __cverify_job *, int change), __cverify_await_job(struct __cverify_job *);
_Bool __cverify_block_job(struct __cverify_job *, int change);
_Bool __cverify_arm_job(struct __cverify_job *, struct __cverify_queue *, _Bool counted), __cverify_hasten_job(struct __cverify_job *);
_Bool __cverify_job_pending(struct __cverify_job **), __cverify_job_running(struct __cverify_job **);
_Bool __cverify_flush_job(struct __cverify_job **);
_Bool __cverify_cancel_job(struct __cverify_job **), __cverify_cancel_job_and_wait(struct __cverify_job **, _Bool for_good);
void __cverify_init_work(struct work_struct *), __cverify_init_timer(struct timer_list *);
void __cverify_init_tasklet(struct tasklet_struct *);

/* How a callback stands to the others of its registration. */
enum { CONCURRENT, SERIAL, ALONE, PAIRED };
struct __cverify_service;
struct __cverify_service *__cverify_new_service(const void *, const void *, const void *);
void __cverify_start_service(struct __cverify_service *, unsigned callers, _Bool waits);
void __cverify_begin_call(struct __cverify_service *, int exclusion, int context);
void __cverify_end_call(struct __cverify_service *, int exclusion, int context);
_Bool __cverify_next_call(struct __cverify_service *, _Bool is_known), __cverify_is_last_caller(struct __cverify_service *);
_Bool __cverify_is_open(struct __cverify_service *, int pair), __cverify_set_open(struct __cverify_service *, int pair, _Bool);
void __cverify_leave_service(struct __cverify_service *, void *record), __cverify_withdraw(struct __cverify_service *);
void __cverify_unregister(const void *), __cverify_manage_service(struct device *, struct __cverify_service *);
void __cverify_await_unbinding(struct __cverify_service *, _Bool is_fixed);

_Bool __cverify_attach(struct device *, struct device_driver *, _Bool has_ids);
void __cverify_detach(struct device *), __cverify_note_bound(void), *__cverify_any_id(const void *table, size_t entry_bytes);
void *__cverify_driver_data(void), *__cverify_with_own_accessors(void *map, _Bool has_them);
_Bool __cverify_is_changing(void), __cverify_is_own_map(const void *);
_Bool __cverify_has_property(const void *node, const void *name);
void __cverify_on_property(const void *node, const void *name, _Bool is_present);
int __cverify_own_irq_number(struct device *, unsigned index);
struct device *get_device(struct device *);
void put_device(struct device *);

/* Between platform_create_bundle and the thread that probes. */
struct __cverify_bundle {
  int (*probe_bundled)(struct platform_device *);
  void *copied_data;
  struct platform_device *made;
  _Bool is_probed;
};

/* One thing to undo at unbinding. Each kind has its own member, so that the points-to analysis keeps them apart. */
struct __cverify_resource {
  struct __cverify_resource *older;
  void *block, *line, *data, *record;
  struct __cverify_service *service;
  void (*action)(void *), (*release)(struct device *, void *);
};
void __cverify_manage(struct device *, struct __cverify_resource *);
void __cverify_on_detach(struct device *);
void __cverify_on_release_line(void *), __cverify_on_release_service(struct __cverify_service *);
void __cverify_on_endpoints(struct device *, _Bool are_enabled);
void __cverify_on_kfree(const void *), __cverify_on_kvfree(const void *);

void __cverify_use_attribute(void *object, const void *attribute), __cverify_use_group(void *object, const void *group);
void __cverify_use_binary_attribute(void *object, const void *attribute);
void __cverify_use_driver_attribute(void *driver, const struct driver_attribute *);
void __cverify_use_file_once(const struct file_operations *, void *data);
