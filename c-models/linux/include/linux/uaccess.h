#pragma once
#include <linux/sched.h>
#include <linux/slab.h>
#define access_ok(...) __VERIFIER_nondet_bool()
unsigned long copy_to_user(void __user *, const void *, unsigned long), copy_from_user(void *, const void __user *, unsigned long);
unsigned long clear_user(void __user *, unsigned long);
void *memdup_user(const void __user *, size_t);

static inline int __cverify_user_access(void) {
  might_sleep();
  return __VERIFIER_nondet_bool() ? -EFAULT : 0;
}

#define __copy_to_user copy_to_user
#define __copy_from_user copy_from_user
#define put_user(value, to) ({ __typeof__(*(to)) __value = (value); (void)__value, (void)(to), __cverify_user_access(); })
#define get_user(place, from) ({ \
    int __error = ((void)(from), __cverify_user_access()); \
    (place) = __error ? 0 : (__typeof__(*(from)))(sizeof(*(from)) == 1 ? __VERIFIER_nondet_uchar() \
        : sizeof(*(from)) <= 4 ? __VERIFIER_nondet_uint() : __VERIFIER_nondet_longlong()); \
    __error; \
  })
