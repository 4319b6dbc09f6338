/* What the front end gives the models in libc/ and linux/. It knows these names without a
   declaration: this file documents them, and lets a C compiler lint the models. */
typedef __SIZE_TYPE__ __cverify_size;

_Bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
void reach_error(void);
void __VERIFIER_assume(_Bool condition);
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);

/* Wait until the condition (no calls, no side effects) is true, and in that step begin an atomic section. */
void __cverify_atomic_when(_Bool condition);
/* The same, but the thread may also pass while the condition is false. No run relies on that. */
void __cverify_atomic_when_or_spuriously(_Bool condition);
/* Just before one of these two: only that thread can end the wait. It holds the lock, or with null it is joined. */
void __cverify_awaits(unsigned thread, void *lock);
/* Like __cverify_atomic_when, but the waiting thread does not keep the program alive. */
void __cverify_idle_until(_Bool condition);
/* Both: the thread idles, and may pass while the condition is false. */
void __cverify_idle_until_or_spuriously(_Bool condition);
/* The thread may pass, but need not. While it stands here it does not keep the program alive. */
void __cverify_optionally(void);

/* A fault of the named check if the condition is true. Execution goes on. */
void __cverify_fail_if(_Bool condition, const char *check, const char *message);
/* Listed in the report if a run can get here. */
void __cverify_assumption(const char *text);
/* Something that is not modelled. */
void __cverify_unsupported(const char *text);
/* Any value of the type of `like`, which stands for what is not known. A fault that rests on it is no violation. */
#define __cverify_guess(what, like) ({ like; })
/* The number that the user has given this macro. */
int __cverify_setting(const char *name, int otherwise);
/* The square root, in the type of its argument. */
#define __cverify_sqrt(number) ((__typeof__(number))__builtin_sqrtl(number))
int __cverify_is_big_endian(void);
/* A driver's probe has succeeded. */
void __cverify_probed(void);
/* A driver has returned with a lock held, which its next binding may find taken. */
void __cverify_keeps_lock(void);

/* Calls the functions that have the destructor attribute. */
void __cverify_run_destructors(void);
void __cverify_exit(void) __attribute__((noreturn));
void __cverify_exit_thread(void) __attribute__((noreturn));
/* Threads are numbered in the order of their creation, from main's 0. */
unsigned __cverify_spawn(void (*start)(void *, void *), void *first, void *second);
unsigned __cverify_thread(void);
/* Start any number of such threads, at any times from now on. */
void __cverify_spawn_any(void (*start)(void *, void *), void *first, void *second);

/* Allocation never fails. A kept block is never a leak. A filled one holds any bytes, which count as written. */
void *__cverify_alloc_filled(__cverify_size size);
void *__cverify_alloc(__cverify_size size, int zeroed);
void *__cverify_alloc_kept(__cverify_size size, int zeroed);
void __cverify_free(void *block);
/* The kernel is given a pointer, whose block must be live. One that it keeps is no leak. */
void __cverify_pass(const void *pointer, int keeps);
__cverify_size __cverify_block_size(void *block);
int __cverify_malloc_may_fail(void);
int __cverify_checks_memory(void);
int __cverify_checks_uninit(void);
int __cverify_checks_races(void);
/* The value leaves the program, which violates uninit if it was never written. */
void __cverify_reveal(long long value);

void __cverify_copy(void *to, const void *from, __cverify_size count);
/* The same, and a fault if the two overlap in part. */
void __cverify_copy_disjoint(void *to, const void *from, __cverify_size count);
void __cverify_fill(void *to, int byte, __cverify_size count);
void __cverify_havoc(void *to, __cverify_size count);

/* Annotations for lock-set analysis and reports, inside the atomic section that does it. */
void __cverify_acquired(void *lock, int exclusive);
void __cverify_released(void *lock);
