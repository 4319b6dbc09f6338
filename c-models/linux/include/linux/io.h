#pragma once
#include <linux/kernel.h>
#define IOMEM_ERR_PTR ERR_PTR

void __iomem *ioremap(phys_addr_t start, size_t size);
void iounmap(volatile void __iomem *);

#define __REGISTER_ACCESS(suffix, bits, any) \
  u##bits read##suffix(const volatile void __iomem *); \
  void write##suffix(u##bits, volatile void __iomem *); \
  static inline u##bits ioread##bits(const volatile void __iomem *address) { return read##suffix(address); } \
  static inline void iowrite##bits(u##bits value, volatile void __iomem *address) { write##suffix(value, address); } \
  static inline u##bits in##suffix(unsigned long port) { return any(); } \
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
