/* Seen by every model. Models contain no preprocessor directive. */
typedef __typeof__(sizeof 0) size_t;
typedef __typeof__((char *)0 - (char *)0) ssize_t;

enum { EOF = -1, EPERM = 1, ESRCH = 3, EAGAIN = 11, ENOMEM = 12, EBUSY = 16, EINVAL = 22,
       ERANGE = 34, EDEADLK = 35, EOVERFLOW = 75, ETIMEDOUT = 110, LAST_ERROR = 133 };

extern __thread int __cverify_errno;
void __cverify_set_errno(void), __cverify_choose_errno(unsigned char choice);
/* Whether a call fails, which any may. If so, errno is set. */
_Bool __cverify_fails(void);
size_t __cverify_any_size(size_t least, size_t most);
/* Reads the ends of a range, which finds a null or dangling argument. */
void __cverify_touch(const void *start, size_t count);
size_t __cverify_read_text(const char *text, size_t most, _Bool counts);
/* All data that leaves the program goes through one of the first three. */
void __cverify_output_bytes(const void *start, size_t count);
size_t __cverify_output_text(const char *text, size_t most, _Bool counts);
void __cverify_output_value(unsigned long long value);
void __cverify_output_path(const char *path);
void __cverify_makes_long_text(void);
char *__cverify_own_text(const char *text);

/* Each use reads `is_closed`, and the other members cost only a program that asks about them. `descriptor` and
   `pushed` are one more than their values, and 0 if there is none. */
struct __cverify_stream {
  int is_closed;
  unsigned descriptor, owner, depth;
  long position;
  unsigned short pushed;
  unsigned char place;
  _Bool at_end, has_error, was_written;
};
void __cverify_use_stream(void *stream);
/* No character is known to come next. */
enum { ANY_CHARACTER = -2 };

/* Where sprintf writes. `length` counts the characters that did not fit, too. */
struct __cverify_sink { char *to; size_t capacity, length; };
struct __cverify_field { _Bool left, zeros, alternate; char sign; int width, precision; size_t size; };
void __cverify_pad(struct __cverify_sink *sink, char c, int count);

/* Only the locking check and the model of interrupts read it. */
extern __thread unsigned __cverify_locks_held;

/* What a thread runs as, or the weakest interrupt that can land on it. */
enum { NO_INTERRUPT, SOFT_INTERRUPT, HARD_INTERRUPT };
extern __thread unsigned char __cverify_interrupt_level, __cverify_softirqs_off;
extern __thread _Bool __cverify_irqs_off;

/* Bit 0 is signal 1. */
extern __thread unsigned long long __cverify_blocked_signals;
extern __thread _Bool __cverify_ignores_cancellation;
extern _Bool __cverify_cancelled[];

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
void __cverify_on_long_text(_Bool *has_long_input);
void __cverify_on_failed_input(_Bool has_failed);
void __cverify_on_receive(int descriptor);
void __cverify_on_standard_stream(int number);
void __cverify_on_closable_stream(void *stream);
void __cverify_on_lockable_stream(void *stream);
void __cverify_on_buffered_stream(void *stream, _Bool closes);
/* For these three, a null stream is the standard one. */
void __cverify_on_read(void *stream, _Bool is_single, int *next);
void __cverify_on_read_end(void *stream, _Bool must_end, _Bool may_end);
void __cverify_on_write(void *stream, _Bool fails);
void __cverify_on_reopen(void *stream);
void __cverify_on_getenv(void);
void __cverify_on_text(const char *text, _Bool *has_own_text, _Bool *is_terminated);
/* The thread ends here if it is cancelled: surely, or perhaps. */
void __cverify_on_cancellation_point(void), __cverify_on_possible_cancellation(void);
void __cverify_on_signal_mask(void);
void __cverify_on_threads(_Bool *has_threads);
void __cverify_on_float_conversion(struct __cverify_sink *sink, const struct __cverify_field *field, char letter,
                                   double value, _Bool *is_done);
