/* Device registers and ports (arch/x86/include/asm/io.h, arch/x86/mm/ioremap.c, lib/iomap.c). One reads as any value, and a
   write to it has no effect. */
void __cverify_on_register_read(_Bool has_zeros, _Bool has_ones);

void *ioremap(void) {
  might_sleep();
  return cverify_maybe() ? 0 : cverify_registers();
}

void *ioremap_wc(void) { return ioremap(); }
void *ioremap_uc(void) { return ioremap(); }
void *ioremap_cache(void) { return ioremap(); }
void iounmap(void) { might_sleep(); }

static void use(const void *address) {
  __cverify_fail_if((unsigned long)address < PAGE_BYTES || __cverify_is_error(address), "memory",
                    "a register is accessed through a null pointer or an error code");
}

static unsigned char any_byte(void) {
  unsigned char value = __VERIFIER_nondet_uchar();
  return __cverify_on_register_read(value != 0xff, value != 0), value;
}

static unsigned short any_word(void) {
  unsigned short value = __VERIFIER_nondet_ushort();
  return __cverify_on_register_read(value != 0xffff, value != 0), value;
}

static unsigned any_long(void) {
  unsigned value = __VERIFIER_nondet_uint();
  return __cverify_on_register_read(value != -1u, value != 0), value;
}

static unsigned long long any_quad(void) {
  unsigned long long value = __VERIFIER_nondet_longlong();
  return __cverify_on_register_read(value != -1ull, value != 0), value;
}

static void read_many(const void *address, void *to, size_t bytes) { use(address), cverify_write(to, bytes); }
static void write_many(const void *address, const void *from, size_t bytes) { use(address), cverify_read(from, bytes); }

void memcpy_fromio(void *to, const void *address, size_t bytes) { read_many(address, to, bytes); }
void memcpy_toio(void *address, const void *from, size_t bytes) { write_many(address, from, bytes); }
void memset_io(void *address) { use(address); }

unsigned char readb(const void *address) { return use(address), any_byte(); }
unsigned char __readb(const void *address) { return readb(address); }
void writeb(unsigned char value, void *address) { use(address); }
void __writeb(unsigned char value, void *address) { use(address); }
unsigned ioread8(const void *address) { return readb(address); }
void iowrite8(unsigned char value, void *address) { use(address); }
void ioread8_rep(const void *address, void *to, size_t count) { read_many(address, to, count); }
void iowrite8_rep(void *address, const void *from, size_t count) { write_many(address, from, count); }
unsigned char __inb(void) { return any_byte(); }
void __outb(void) {}
void insb(unsigned short port, void *to, size_t count) { cverify_write(to, count); }
void outsb(unsigned short port, const void *from, size_t count) { cverify_read(from, count); }

unsigned short readw(const void *address) { return use(address), any_word(); }
unsigned short __readw(const void *address) { return readw(address); }
void writew(unsigned short value, void *address) { use(address); }
void __writew(unsigned short value, void *address) { use(address); }
unsigned ioread16(const void *address) { return readw(address); }
void iowrite16(unsigned short value, void *address) { use(address); }
unsigned ioread16be(const void *address) { return readw(address); }
void iowrite16be(unsigned short value, void *address) { use(address); }
void ioread16_rep(const void *address, void *to, size_t count) { read_many(address, to, count * 2); }
void iowrite16_rep(void *address, const void *from, size_t count) { write_many(address, from, count * 2); }
unsigned short __inw(void) { return any_word(); }
void __outw(void) {}
void insw(unsigned short port, void *to, size_t count) { cverify_write(to, count * 2); }
void outsw(unsigned short port, const void *from, size_t count) { cverify_read(from, count * 2); }

unsigned readl(const void *address) { return use(address), any_long(); }
unsigned __readl(const void *address) { return readl(address); }
void writel(unsigned value, void *address) { use(address); }
void __writel(unsigned value, void *address) { use(address); }
unsigned ioread32(const void *address) { return readl(address); }
void iowrite32(unsigned value, void *address) { use(address); }
unsigned ioread32be(const void *address) { return readl(address); }
void iowrite32be(unsigned value, void *address) { use(address); }
void ioread32_rep(const void *address, void *to, size_t count) { read_many(address, to, count * 4); }
void iowrite32_rep(void *address, const void *from, size_t count) { write_many(address, from, count * 4); }
unsigned __inl(void) { return any_long(); }
void __outl(void) {}
void insl(unsigned short port, void *to, size_t count) { cverify_write(to, count * 4); }
void outsl(unsigned short port, const void *from, size_t count) { cverify_read(from, count * 4); }

unsigned long long readq(const void *address) { return use(address), any_quad(); }
unsigned long long __readq(const void *address) { return readq(address); }
void writeq(unsigned long long value, void *address) { use(address); }
void __writeq(unsigned long long value, void *address) { use(address); }

void slow_down_io(void) {}
