#pragma once
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/spinlock.h>
struct kref { refcount_t refcount; };
#define KREF_INIT(count) {REFCOUNT_INIT(count)}
static inline void kref_init(struct kref *kref) { refcount_set(&kref->refcount, 1); }
static inline unsigned kref_read(const struct kref *kref) { return refcount_read(&kref->refcount); }
static inline void kref_get(struct kref *kref) { refcount_inc(&kref->refcount); }
static inline int kref_get_unless_zero(struct kref *kref) { return refcount_inc_not_zero(&kref->refcount); }

static inline int kref_put(struct kref *kref, void (*release)(struct kref *)) {
  if (!refcount_dec_and_test(&kref->refcount)) return 0;
  release(kref);
  return 1;
}

/* The last reference is dropped under the mutex, which `release` has to unlock. */
static inline int kref_put_mutex(struct kref *kref, void (*release)(struct kref *), struct mutex *mutex) {
  if (atomic_add_unless(&kref->refcount.refs, -1, 1)) return 0;
  mutex_lock(mutex);
  if (kref_put(kref, release)) return 1;
  mutex_unlock(mutex);
  return 0;
}
