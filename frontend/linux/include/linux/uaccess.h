#pragma once
/* User memory is not modelled: it holds anything, and a copy may fail after any number of bytes. */
#include <linux/sched.h>
#include <linux/slab.h>
void __cverify_touch(const void *, size_t), __cverify_havoc(void *, size_t), __VERIFIER_assume(bool);
void __cverify_touch_between(const void *, size_t);
#define access_ok(...) __VERIFIER_nondet_bool()

static inline unsigned long __cverify_bytes_not_copied(unsigned long count) {
  might_sleep();
  if (__VERIFIER_nondet_bool()) return 0;
  /* Both cases give any number up to `count`. The first has few enough to try them all. */
  if (count < 16) {
    unsigned char few = __VERIFIER_nondet_uchar() % 16;
    __VERIFIER_assume(few <= count);
    return few;
  }
  unsigned long rest = __VERIFIER_nondet_ulong();
  __VERIFIER_assume(rest <= count);
  return rest;
}

static inline unsigned long copy_to_user(void __user *to, const void *from, unsigned long count) {
  __cverify_touch(from, count);
  __cverify_touch_between(from, count);
  return __cverify_bytes_not_copied(count);
}

static inline unsigned long copy_from_user(void *to, const void __user *from, unsigned long count) {
  __cverify_havoc(to, count);
  return __cverify_bytes_not_copied(count);
}

static inline int __cverify_user_access(void) {
  might_sleep();
  return __VERIFIER_nondet_bool() ? -EFAULT : 0;
}

#define __copy_to_user copy_to_user
#define __copy_from_user copy_from_user
#define clear_user(to, count) __cverify_bytes_not_copied(count)
#define put_user(value, to) ({ __typeof__(*(to)) __value = (value); (void)__value, (void)(to), __cverify_user_access(); })
#define get_user(place, from) ({ \
    int __error = ((void)(from), __cverify_user_access()); \
    (place) = __error ? 0 : (__typeof__(*(from)))(sizeof(*(from)) == 1 ? __VERIFIER_nondet_uchar() \
        : sizeof(*(from)) <= 4 ? __VERIFIER_nondet_uint() : __VERIFIER_nondet_longlong()); \
    __error; \
  })

static inline void *memdup_user(const void __user *from, size_t count) {
  void *copy = kmalloc(count, GFP_USER);
  if (!copy) return ERR_PTR(-ENOMEM);
  if (!copy_from_user(copy, from, count)) return copy;
  kfree(copy);
  return ERR_PTR(-EFAULT);
}
