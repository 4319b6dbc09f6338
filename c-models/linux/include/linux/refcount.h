#pragma once
#include <linux/atomic.h>
typedef struct { atomic_t refs; } refcount_t;
#define REFCOUNT_INIT(count) {ATOMIC_INIT(count)}
#define refcount_set(r, count) atomic_set(&(r)->refs, count)
#define refcount_read(r) ((unsigned)atomic_read(&(r)->refs))
#define refcount_inc_not_zero(r) atomic_inc_not_zero(&(r)->refs)
#define refcount_inc(r) refcount_add(1, r)
#define refcount_dec_and_test(r) refcount_sub_and_test(1, r)
#define refcount_dec(r) ((void)refcount_dec_and_test(r))
void __cverify_fail_if(_Bool, const char *, const char *);

static inline void refcount_add(int count, refcount_t *r) {
  int before = atomic_fetch_add(count, &r->refs);
  __cverify_fail_if(before == 0, "memory", "a reference is taken after the last one was dropped");
}

static inline bool refcount_sub_and_test(int count, refcount_t *r) {
  int before = atomic_fetch_sub(count, &r->refs);
  __cverify_fail_if(before < count, "memory", "more references are dropped than were taken");
  return before == count;
}
