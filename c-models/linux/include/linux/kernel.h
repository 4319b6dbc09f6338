#pragma once
#include <limits.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/printk.h>
#include <linux/string.h>
#include <stdarg.h>

#define U8_MAX ((u8)~0U)
#define U16_MAX ((u16)~0U)
#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
#define S32_MAX INT_MAX
#define S32_MIN INT_MIN
#define SIZE_MAX (~(size_t)0)
#define PAGE_SHIFT 12
#define PAGE_SIZE (1UL << PAGE_SHIFT)
#define SZ_1K 1024
#define SZ_4K 4096

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define __SATURATED_SIZE(head, element, count) ((count) > (SIZE_MAX - (head)) / (element) ? SIZE_MAX : (head) + (count) * (element))
#define struct_size(pointer, member, count) __builtin_choose_expr(__builtin_constant_p(count), \
    __SATURATED_SIZE(sizeof(*(pointer)), sizeof(*(pointer)->member), (size_t)(count)), \
    __cverify_struct_size(sizeof(*(pointer)), sizeof(*(pointer)->member), count))
static inline size_t __cverify_struct_size(size_t head, size_t element, size_t count) { return __SATURATED_SIZE(head, element, count); }
#define min(a, b) ({ __auto_type __min_a = (a); __auto_type __min_b = (b); __min_a < __min_b ? __min_a : __min_b; })
#define max(a, b) ({ __auto_type __max_a = (a); __auto_type __max_b = (b); __max_a > __max_b ? __max_a : __max_b; })
#define min_t(type, a, b) ((type)min((type)(a), (type)(b)))
#define max_t(type, a, b) ((type)max((type)(a), (type)(b)))
#define min3(a, b, c) min(min(a, b), c)
#define clamp(value, low, high) min(max(value, low), high)
#define clamp_t(type, value, low, high) min_t(type, max_t(type, value, low), high)
#define clamp_val(value, low, high) clamp_t(__typeof__(value), value, low, high)
#define swap(a, b) do { __auto_type __swapped = (a); (a) = (b); (b) = __swapped; } while (0)
#define abs(value) ({ __auto_type __signed_value = (value); __signed_value < 0 ? -__signed_value : __signed_value; })
#define DIV_ROUND_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define roundup(value, step) (DIV_ROUND_UP(value, step) * (step))
#define rounddown(value, step) ((value) / (step) * (step))
#define ALIGN(value, step) (((value) + ((__typeof__(value))(step) - 1)) & ~((__typeof__(value))(step) - 1))
#define IS_ALIGNED(value, step) (((value) & ((__typeof__(value))(step) - 1)) == 0)
#define lower_32_bits(value) ((u32)(value))
#define upper_32_bits(value) ((u32)((u64)(value) >> 32))
#define cpu_to_le16(value) ((u16)(value))
#define cpu_to_le32(value) ((u32)(value))
#define cpu_to_le64(value) ((u64)(value))
#define cpu_to_be16(value) __builtin_bswap16(value)
#define cpu_to_be32(value) __builtin_bswap32(value)
#define le16_to_cpu cpu_to_le16
#define le32_to_cpu cpu_to_le32
#define le64_to_cpu cpu_to_le64
#define be16_to_cpu cpu_to_be16
#define be32_to_cpu cpu_to_be32

void __cverify_bug(void) __attribute__((__noreturn__));
#define BUG() __cverify_bug()
#define BUG_ON(condition) do { if (condition) BUG(); } while (0)
#define panic(...) BUG()
#define WARN_ON(condition) (!!(condition))
#define WARN_ON_ONCE WARN_ON
#define WARN(condition, ...) WARN_ON(condition)
#define WARN_ONCE WARN
#define BUILD_BUG_ON(condition) ((void)sizeof(char[1 - 2 * !!(condition)]))
#define static_assert(condition, ...) _Static_assert(condition, #condition)
#define EXPORT_SYMBOL(name) extern int __cverify_no_declaration
#define EXPORT_SYMBOL_GPL EXPORT_SYMBOL

int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int vsnprintf(char *, size_t, const char *, va_list), sscanf(const char *, const char *, ...);
int kstrtoint(const char *, unsigned, int *), kstrtouint(const char *, unsigned, unsigned *);
int kstrtol(const char *, unsigned, long *), kstrtoul(const char *, unsigned, unsigned long *);

static inline int scnprintf(char *to, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = vsnprintf(to, size, format, arguments);
  return length < size ? length : size - (size > 0);
}
