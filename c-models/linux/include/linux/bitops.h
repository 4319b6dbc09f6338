#pragma once
#include <linux/types.h>
#define BITS_PER_BYTE 8
#ifdef __LP64__
#define BITS_PER_LONG 64
#else
#define BITS_PER_LONG 32
#endif
#define BIT(bit) (1UL << (bit))
#define BIT_ULL(bit) (1ULL << (bit))
#define BIT_MASK(bit) BIT((bit) % BITS_PER_LONG)
#define BIT_WORD(bit) ((bit) / BITS_PER_LONG)
#define GENMASK(high, low) (~0UL << (low) & ~0UL >> (BITS_PER_LONG - 1 - (high)))
#define GENMASK_ULL(high, low) (~0ULL << (low) & ~0ULL >> (63 - (high)))
#define FIELD_GET(mask, word) (((word) & (mask)) / ((mask) & -(mask)))
#define FIELD_PREP(mask, value) ((value) * ((mask) & -(mask)) & (mask))
#define BITS_TO_LONGS(bits) (((bits) + BITS_PER_LONG - 1) / BITS_PER_LONG)
#define DECLARE_BITMAP(name, bits) unsigned long name[BITS_TO_LONGS(bits)]

static inline bool test_bit(unsigned long bit, const volatile unsigned long *words) {
  return __atomic_load_n((const unsigned long *)words + BIT_WORD(bit), __RELAXED) & BIT_MASK(bit);
}

/* Each operation in its atomic form and in its plain one, which starts with two underscores. */
#define __BIT_OPERATION(name, fetch, operator, mask) \
  static inline bool test_and_##name##_bit(unsigned long bit, volatile unsigned long *words) { \
    return fetch((unsigned long *)words + BIT_WORD(bit), mask, __ORDERED) & BIT_MASK(bit); \
  } \
  static inline bool __test_and_##name##_bit(unsigned long bit, volatile unsigned long *words) { \
    unsigned long *word = (unsigned long *)words + BIT_WORD(bit), old = *word; \
    *word = old operator mask; \
    return old & BIT_MASK(bit); \
  } \
  static inline void name##_bit(unsigned long bit, volatile unsigned long *words) { \
    fetch((unsigned long *)words + BIT_WORD(bit), mask, __NO_RETURN); \
  } \
  static inline void __##name##_bit(unsigned long bit, volatile unsigned long *words) { __test_and_##name##_bit(bit, words); }
__BIT_OPERATION(set, __atomic_fetch_or, |, BIT_MASK(bit))
__BIT_OPERATION(clear, __atomic_fetch_and, &, ~BIT_MASK(bit))
__BIT_OPERATION(change, __atomic_fetch_xor, ^, BIT_MASK(bit))

static inline bool test_and_set_bit_lock(unsigned long bit, volatile unsigned long *words) {
  return __atomic_fetch_or((unsigned long *)words + BIT_WORD(bit), BIT_MASK(bit), __ACQUIRE) & BIT_MASK(bit);
}

static inline void clear_bit_unlock(unsigned long bit, volatile unsigned long *words) {
  __atomic_fetch_and((unsigned long *)words + BIT_WORD(bit), ~BIT_MASK(bit), __RELEASE);
}

static inline unsigned long __cverify_find_bit(const unsigned long *words, unsigned long size, unsigned long bit, bool set) {
  while (bit < size && !!(words[BIT_WORD(bit)] & BIT_MASK(bit)) != set) bit++;
  return bit < size ? bit : size;
}
#define find_next_bit(words, size, from) __cverify_find_bit(words, size, from, true)
#define find_next_zero_bit(words, size, from) __cverify_find_bit(words, size, from, false)
#define find_first_bit(words, size) find_next_bit(words, size, 0)
#define find_first_zero_bit(words, size) find_next_zero_bit(words, size, 0)
#define for_each_set_bit(bit, words, size) for ((bit) = 0; ((bit) = find_next_bit(words, size, bit)) < (size); (bit)++)
#define hweight32(word) __builtin_popcount(word)
#define __ffs(word) ((unsigned long)__builtin_ctzl(word))
static inline int fls(unsigned word) { return word ? 32 - __builtin_clz(word) : 0; }
static inline bool is_power_of_2(unsigned long value) { return value && !(value & (value - 1)); }
