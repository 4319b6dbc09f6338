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

void *kmalloc(size_t, gfp_t), *kmalloc_array(size_t, size_t, gfp_t), *krealloc(const void *, size_t, gfp_t);
void *kmemdup(const void *, size_t, gfp_t), *kvmalloc_node(size_t, gfp_t), *vmalloc(size_t), *vzalloc(size_t);
char *kstrdup(const char *, gfp_t);
void kfree(const void *), kfree_sensitive(const void *), kvfree(const void *), vfree(const void *);
static inline void *kzalloc(size_t size, gfp_t flags) { return kmalloc(size, flags | __GFP_ZERO); }
static inline void *kcalloc(size_t count, size_t size, gfp_t flags) { return kmalloc_array(count, size, flags | __GFP_ZERO); }
static inline void *kvmalloc(size_t size, gfp_t flags) { return kvmalloc_node(size, flags); }
static inline void *kvzalloc(size_t size, gfp_t flags) { return kvmalloc(size, flags | __GFP_ZERO); }
