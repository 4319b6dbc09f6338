/* Seen by every model. Models contain no preprocessor directive. */
typedef __typeof__(sizeof 0) size_t;
typedef __typeof__((char *)0 - (char *)0) ssize_t;

enum { EOF = -1, EPERM = 1, ESRCH = 3, EAGAIN = 11, ENOMEM = 12, EBUSY = 16, EINVAL = 22,
       ERANGE = 34, EDEADLK = 35, EOVERFLOW = 75, ETIMEDOUT = 110 };

extern __thread int __cverify_errno;
void __cverify_set_errno(void);
/* Whether a call fails, which any may. If so, errno is set. */
_Bool __cverify_fails(void);
size_t __cverify_any_size(size_t least, size_t most);
/* Reads the ends of a range, which finds a null or dangling argument. */
void __cverify_touch(const void *start, size_t count);
/* Only the locking check and the model of interrupts read it. */
extern __thread unsigned __cverify_locks_held;

/* What a thread runs as, or the weakest interrupt that can land on it. */
enum { NO_INTERRUPT, SOFT_INTERRUPT, HARD_INTERRUPT };
extern __thread unsigned char __cverify_interrupt_level, __cverify_softirqs_off;
extern __thread _Bool __cverify_irqs_off;

/* Hooks. A call of one links no file, and is dropped unless a linked file defines it, so a program
   pays only for the features that it uses. */
void __cverify_on_exit(void);
void __cverify_on_pthread_exit(void);
void __cverify_on_main_thread_exit(void);
void __cverify_on_thread_exit(void);
void __cverify_on_thread_result(void *result);
void __cverify_on_thread_attributes(unsigned long thread, const void *attributes);
void __cverify_on_join(unsigned number, _Bool *is_refused);
void __cverify_on_locks_changing(void);
void __cverify_on_locks_changed(void);
void __cverify_on_spin(unsigned owner);
void __cverify_on_return(void);
void __cverify_on_output(const void *start, size_t count);
