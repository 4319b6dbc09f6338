/* The intrinsics that cannot be functions. The runtime has the others. */
void __cverify_atomic_begin(void), __cverify_atomic_end(void), __cverify_error_call(void), __cverify_blocked(_Bool);
unsigned __int128 __cverify_input(const char *source);

#define __VERIFIER_atomic_begin __cverify_atomic_begin
#define __VERIFIER_atomic_end __cverify_atomic_end
#define reach_error __cverify_error_call

/* The schedule says when a wait is over. Reading the condition is where the thread waits for its turn. */
#define __cverify_wait(condition, spuriously) \
  (__cverify_atomic_begin(), (condition) ? (void)0 : __cverify_blocked(spuriously))
#define __cverify_atomic_when(condition) __cverify_wait(condition, 0)
#define __cverify_idle_until __cverify_atomic_when
#define __cverify_atomic_when_or_spuriously(condition) __cverify_wait(condition, 1)
#define __cverify_checks_memory() 1
#define __cverify_checks_races() 0
#define __cverify_checks_uninit() 0
#define __cverify_reveal(value) ((void)0)
#define __cverify_awaits(thread, lock) ((void)0)
#define __cverify_optionally() ((void)0)
#define __cverify_assumption(text) ((void)0)
#define __cverify_acquired(lock, exclusive) ((void)0)
#define __cverify_released(lock) ((void)0)
#define __cverify_run_destructors() ((void)0)
#define __cverify_is_big_endian() 0
#define __cverify_copy_disjoint __cverify_copy

/* The builtin would call the model again. */
#undef __cverify_sqrt
#define __cverify_root(instruction, kind, number) ({ __auto_type root = number; __asm__(instruction : "+" kind(root)); root; })
#define __cverify_sqrt(number) \
  (sizeof(number) == 4   ? __cverify_root("sqrtss %0, %0", "x", (float)(number)) \
   : sizeof(number) == 8 ? __cverify_root("sqrtsd %0, %0", "x", (double)(number)) \
                         : __cverify_root("fsqrt", "t", (long double)(number)))
