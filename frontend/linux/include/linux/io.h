#pragma once
/* A device register reads as any value, and a write to it has no effect. */
#include <linux/kernel.h>
#define __REGISTER_WINDOW ((void __iomem *)0x40000000)
#define IOMEM_ERR_PTR ERR_PTR

static inline void __iomem *ioremap(phys_addr_t start, size_t size) {
  might_sleep();
  return __VERIFIER_nondet_bool() ? NULL : __REGISTER_WINDOW;
}

static inline void iounmap(volatile void __iomem *window) {}

void __cverify_fail_if(_Bool, const char *, const char *);
static inline void __cverify_use_register(const volatile void __iomem *address) {
  __cverify_fail_if(address < (void *)PAGE_SIZE, "memory", "a register is accessed through a null pointer");
}

#define __REGISTER_ACCESS(suffix, bits, any) \
  static inline u##bits read##suffix(const volatile void __iomem *address) { return __cverify_use_register(address), any(); } \
  static inline u##bits ioread##bits(const volatile void __iomem *address) { return __cverify_use_register(address), any(); } \
  static inline u##bits in##suffix(unsigned long port) { return any(); } \
  static inline void write##suffix(u##bits value, volatile void __iomem *address) { __cverify_use_register(address); } \
  static inline void iowrite##bits(u##bits value, volatile void __iomem *address) { __cverify_use_register(address); } \
  static inline void out##suffix(u##bits value, unsigned long port) {}
__REGISTER_ACCESS(b, 8, __VERIFIER_nondet_uchar)
__REGISTER_ACCESS(w, 16, __VERIFIER_nondet_ushort)
__REGISTER_ACCESS(l, 32, __VERIFIER_nondet_uint)
__REGISTER_ACCESS(q, 64, __VERIFIER_nondet_longlong)
#define readl_relaxed readl
#define writel_relaxed writel
#define inb_p inb
#define outb_p outb

#define IORESOURCE_IO 0x100
#define IORESOURCE_MEM 0x200
#define IORESOURCE_IRQ 0x400
static inline resource_size_t resource_size(const struct resource *resource) { return resource->end - resource->start + 1; }

static inline struct resource *request_mem_region(resource_size_t start, resource_size_t size, const char *name) {
  static struct resource region = {0x40000000, 0x40000fff, IORESOURCE_MEM};
  return __VERIFIER_nondet_bool() ? NULL : &region;
}

static inline void release_mem_region(resource_size_t start, resource_size_t size) {}
#define request_region request_mem_region
#define release_region release_mem_region
