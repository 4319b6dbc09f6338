/* The primitives that x86 writes in assembly (arch/x86/include/asm/atomic.h, atomic64_64.h, bitops.h, arch_hweight.h, swab.h
   and barrier.h). An atomic_t is its counter. The front end knows the exchanges, which stand in macros. */

/* What returns nothing, and a plain test, orders nothing (Documentation/atomic_t.txt and atomic_bitops.txt). */
enum { RELAXED, ACQUIRE = 2 };

void arch_atomic_add(int operand, int *counter) { __atomic_fetch_add(counter, operand, RELAXED); }
void arch_atomic_sub(int operand, int *counter) { __atomic_fetch_sub(counter, operand, RELAXED); }
void arch_atomic_and(int operand, int *counter) { __atomic_fetch_and(counter, operand, RELAXED); }
void arch_atomic_or(int operand, int *counter) { __atomic_fetch_or(counter, operand, RELAXED); }
void arch_atomic_xor(int operand, int *counter) { __atomic_fetch_xor(counter, operand, RELAXED); }
void arch_atomic_inc(int *counter) { arch_atomic_add(1, counter); }
void arch_atomic_dec(int *counter) { arch_atomic_sub(1, counter); }
_Bool arch_atomic_sub_and_test(int operand, int *counter) { return __atomic_sub_fetch(counter, operand, 5) == 0; }
_Bool arch_atomic_dec_and_test(int *counter) { return arch_atomic_sub_and_test(1, counter); }
_Bool arch_atomic_inc_and_test(int *counter) { return arch_atomic_sub_and_test(-1, counter); }
_Bool arch_atomic_add_negative(int operand, int *counter) { return __atomic_add_fetch(counter, operand, 5) < 0; }

void arch_atomic64_add(long long operand, long long *counter) { __atomic_fetch_add(counter, operand, RELAXED); }
void arch_atomic64_sub(long long operand, long long *counter) { __atomic_fetch_sub(counter, operand, RELAXED); }
void arch_atomic64_and(long long operand, long long *counter) { __atomic_fetch_and(counter, operand, RELAXED); }
void arch_atomic64_or(long long operand, long long *counter) { __atomic_fetch_or(counter, operand, RELAXED); }
void arch_atomic64_xor(long long operand, long long *counter) { __atomic_fetch_xor(counter, operand, RELAXED); }
void arch_atomic64_inc(long long *counter) { arch_atomic64_add(1, counter); }
void arch_atomic64_dec(long long *counter) { arch_atomic64_sub(1, counter); }
_Bool arch_atomic64_sub_and_test(long long operand, long long *counter) { return __atomic_sub_fetch(counter, operand, 5) == 0; }
_Bool arch_atomic64_dec_and_test(long long *counter) { return arch_atomic64_sub_and_test(1, counter); }
_Bool arch_atomic64_inc_and_test(long long *counter) { return arch_atomic64_sub_and_test(-1, counter); }
_Bool arch_atomic64_add_negative(long long operand, long long *counter) { return __atomic_add_fetch(counter, operand, 5) < 0; }

/* lib/refcount.c. It is called where a count rises from zero, falls below it or overflows. */
void refcount_warn_saturate(void) {
  __cverify_fail_if(1, "memory", "a reference is taken after the last one was dropped, or more are dropped than were taken");
}

enum { WORD_BITS = 8 * sizeof(long) };

static unsigned long *word(long bit, unsigned long *words) { return words + (bit >> (WORD_BITS == 64 ? 6 : 5)); }
static unsigned long mask(long bit) { return 1ul << (bit & (WORD_BITS - 1)); }

_Bool arch_test_bit(long bit, unsigned long *words) { return __atomic_load_n(word(bit, words), RELAXED) & mask(bit); }
_Bool arch_test_bit_acquire(long bit, unsigned long *words) { return __atomic_load_n(word(bit, words), ACQUIRE) & mask(bit); }

_Bool arch_test_and_set_bit(long bit, unsigned long *words) { return __atomic_fetch_or(word(bit, words), mask(bit), 5) & mask(bit); }
void arch_set_bit(long bit, unsigned long *words) { __atomic_fetch_or(word(bit, words), mask(bit), RELAXED); }

_Bool arch___test_and_set_bit(long bit, unsigned long *words) {
  unsigned long old = *word(bit, words);
  *word(bit, words) = old | mask(bit);
  return old & mask(bit);
}

void arch___set_bit(long bit, unsigned long *words) { arch___test_and_set_bit(bit, words); }

_Bool arch_test_and_clear_bit(long bit, unsigned long *words) { return __atomic_fetch_and(word(bit, words), ~mask(bit), 5) & mask(bit); }
void arch_clear_bit(long bit, unsigned long *words) { __atomic_fetch_and(word(bit, words), ~mask(bit), RELAXED); }

_Bool arch___test_and_clear_bit(long bit, unsigned long *words) {
  unsigned long old = *word(bit, words);
  *word(bit, words) = old & ~mask(bit);
  return old & mask(bit);
}

void arch___clear_bit(long bit, unsigned long *words) { arch___test_and_clear_bit(bit, words); }

_Bool arch_test_and_change_bit(long bit, unsigned long *words) { return __atomic_fetch_xor(word(bit, words), mask(bit), 5) & mask(bit); }
void arch_change_bit(long bit, unsigned long *words) { __atomic_fetch_xor(word(bit, words), mask(bit), RELAXED); }

_Bool arch___test_and_change_bit(long bit, unsigned long *words) {
  unsigned long old = *word(bit, words);
  *word(bit, words) = old ^ mask(bit);
  return old & mask(bit);
}

void arch___change_bit(long bit, unsigned long *words) { arch___test_and_change_bit(bit, words); }

/* The processor leaves the result for zero undefined. */
unsigned long __ffs(unsigned long bits) { return bits ? __builtin_ctzl(bits) : cverify_any(); }
unsigned long __fls(unsigned long bits) { return bits ? WORD_BITS - 1 - __builtin_clzl(bits) : cverify_any(); }
unsigned long variable__ffs(unsigned long bits) { return __ffs(bits); }
unsigned long variable_ffz(unsigned long bits) { return __ffs(~bits); }
int variable_ffs(int bits) { return __builtin_ffs(bits); }
int fls(unsigned bits) { return bits ? 32 - __builtin_clz(bits) : 0; }
int fls64(unsigned long long bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }
unsigned __arch_hweight32(unsigned bits) { return __builtin_popcount(bits); }
unsigned long __arch_hweight64(unsigned long long bits) { return __builtin_popcountll(bits); }
unsigned __arch_swab32(unsigned bits) { return __builtin_bswap32(bits); }
unsigned long long __arch_swab64(unsigned long long bits) { return __builtin_bswap64(bits); }
unsigned long array_index_mask_nospec(unsigned long index, unsigned long size) { return index < size ? -1ul : 0; }

/* arch/x86/include/asm/cpuid.h and paravirt.h */
void __cpuid(unsigned *a, unsigned *b, unsigned *c, unsigned *d) {
  *a = cverify_any(), *b = cverify_any(), *c = cverify_any(), *d = cverify_any();
}
