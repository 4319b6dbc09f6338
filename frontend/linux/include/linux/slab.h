#pragma once
#include <linux/mutex.h>
#define __GFP_ZERO 0x100u
#define __GFP_DIRECT_RECLAIM 0x400u
#define __GFP_NOWARN 0x2000u
#define __GFP_NOFAIL 0x8000u
#define GFP_DMA 0x01u
#define GFP_ATOMIC 0x820u
#define GFP_NOWAIT 0x800u
#define GFP_NOIO 0xc00u
#define GFP_NOFS 0xc40u
#define GFP_KERNEL 0xcc0u
#define GFP_USER GFP_KERNEL
void *__cverify_alloc(size_t, int), __cverify_free(void *), *realloc(void *, size_t);
int __cverify_malloc_may_fail(void);

static inline void *kmalloc(size_t size, gfp_t flags) {
  __cverify_might_sleep_if(flags & __GFP_DIRECT_RECLAIM);
  if (__cverify_malloc_may_fail() && !(flags & __GFP_NOFAIL) && __VERIFIER_nondet_bool()) return NULL;
  return flags & __GFP_ZERO ? __cverify_alloc(size, true) : __cverify_alloc(size, false);
}

static inline void kfree(const void *block) {
  if (block) __cverify_free((void *)block);
}

static inline void *kmalloc_array(size_t count, size_t size, gfp_t flags) {
  return size != 0 && count > SIZE_MAX / size ? NULL : kmalloc(count * size, flags);
}

static inline void *krealloc(const void *block, size_t size, gfp_t flags) {
  __cverify_might_sleep_if(flags & __GFP_DIRECT_RECLAIM);
  return realloc((void *)block, size);
}

static inline void *kmemdup(const void *from, size_t size, gfp_t flags) {
  void *copy = kmalloc(size, flags);
  return copy ? memcpy(copy, from, size) : NULL;
}

static inline char *kstrdup(const char *text, gfp_t flags) { return text ? kmemdup(text, strlen(text) + 1, flags) : NULL; }
static inline void *kzalloc(size_t size, gfp_t flags) { return kmalloc(size, flags | __GFP_ZERO); }
static inline void *kcalloc(size_t count, size_t size, gfp_t flags) { return kmalloc_array(count, size, flags | __GFP_ZERO); }
#define kvmalloc kmalloc
#define kvzalloc kzalloc
#define kvfree kfree
#define kfree_sensitive kfree
#define vmalloc(size) kmalloc(size, GFP_KERNEL)
#define vzalloc(size) kzalloc(size, GFP_KERNEL)
#define vfree kfree
