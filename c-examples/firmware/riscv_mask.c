// RISC-V's mask is a bit of mstatus, and a 64-bit counter takes two accesses on RV32.
#include <assert.h>
#include <stdint.h>

static volatile uint64_t ticks = 0xffffffff;

__attribute__((interrupt)) void timer(void) { ticks = 0x100000000; }

int main(void) {
  unsigned long saved = 8;
  __asm__ volatile("csrsi mstatus, 8");
#ifdef FIXED
  __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(saved) : : "memory");
#endif
  uint64_t now = ticks;
  __asm__ volatile("csrs mstatus, %0" : : "r"(saved & 8) : "memory");
  assert(now == 0xffffffff || now == 0x100000000);
}
// cverify --target riscv32-unknown-elf --check assert => violated
// cverify --target riscv32-unknown-elf --check assert,race -DFIXED => holds
// cverify --target riscv64-unknown-elf --check assert,race => holds
