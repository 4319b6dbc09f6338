/* lib/vsprintf.c, kernel/printk/printk.c, drivers/base/core.c and fs/sysfs/file.c. The front end reads a literal format: it
   calls the first functions for the conversions, and gives a `counted` one the length of its output. */
size_t strnlen(const char *, size_t);
void __cverify_print_string(const char *), *devm_kmalloc(struct device *, size_t, unsigned);

enum { LONGEST_POINTER = 64 };

static _Bool is_text(const char *text) { return (unsigned long)text >= PAGE_BYTES && !__cverify_is_error(text); }

void __cverify_print_name(const char *text) {
  if (is_text(text)) __cverify_print_string(text);
}

size_t __cverify_text_length(const char *text, int precision) {
  return is_text(text) ? __cverify_measured(text, strnlen(text, precision)) : sizeof "(null)" - 1;
}

/* A dump of bytes or a path can be longer. */
size_t __cverify_pointer_length(void) {
  if (cverify_maybe()) return LONGEST_POINTER + __cverify_guess("how much a %p conversion prints", (unsigned short)0);
  return cverify_between(1, LONGEST_POINTER);
}

size_t __cverify_padded(size_t length, int width) {
  size_t least = width < 0 ? -(size_t)width : width;
  return length < least ? least : length;
}

/* Without a loop or a division, so that it is one expression. */
static unsigned digits_above(unsigned long long value, unsigned long long power, unsigned base) {
  unsigned long long square = base * base;
  return (value >= power) + (value >= power * base) + (value >= power * square) + (value >= power * square * base);
}

size_t __cverify_number_length(unsigned long long value, int precision, _Bool is_signed, unsigned base, int prefix) {
  _Bool is_negative = is_signed && (long long)value < 0;
  unsigned long long magnitude = is_negative ? -value : value, step = base * base * base * base, eighth = step * step;
  size_t digits = digits_above(magnitude, 1, base) + digits_above(magnitude, step, base) + digits_above(magnitude, eighth, base) +
                  digits_above(magnitude, eighth * step, base) + (base < 16 ? digits_above(magnitude, eighth * eighth, base) : 0) +
                  (base == 8 ? (magnitude >= 1ull << 60) + (magnitude >= 1ull << 63) : 0) + (magnitude == 0);
  return __cverify_padded(digits, precision < 0 ? 0 : precision) + (is_negative ? 1 : prefix);
}

int __cverify_counted_sprintf(char *to, size_t length) {
  __cverify_assumption("what the printf family writes has the right length, and any characters");
  __cverify_write_string(to, length + 1);
  return length;
}

int __cverify_counted_scnprintf(char *to, size_t size, size_t length) {
  return size == 0 ? 0 : __cverify_counted_sprintf(to, length < size ? length : size - 1);
}

int __cverify_counted_snprintf(char *to, size_t size, size_t length) { return __cverify_counted_scnprintf(to, size, length), length; }

int __cverify_counted_sysfs_emit_at(char *page, int at, size_t length) {
  return page && at >= 0 && at < PAGE_BYTES ? __cverify_counted_scnprintf(page + at, PAGE_BYTES - at, length) : 0;
}

int __cverify_counted_sysfs_emit(char *page, size_t length) { return __cverify_counted_sysfs_emit_at(page, 0, length); }

static char *terminated(char *text) {
  if (text) __cverify_write_string(text, __cverify_block_size(text));
  return text;
}

char *__cverify_counted_kasprintf(unsigned flags, size_t length) { return terminated(kmalloc(length + 1, flags)); }

char *__cverify_counted_devm_kasprintf(struct device *device, unsigned flags, size_t length) {
  return terminated(devm_kmalloc(device, length + 1, flags));
}

int _printk(const char *format, ...) { return 0; }
void __warn_printk(const char *format, ...) {}
void __dynamic_pr_debug(void *site, const char *format, ...) {}
void __dynamic_dev_dbg(void *site, const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_printk(const char *level, const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_emerg(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_alert(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_crit(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_err(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_warn(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_notice(const void *device, const char *format, ...) { __cverify_use(device); }
void _dev_info(const void *device, const char *format, ...) { __cverify_use(device); }
int dev_err_probe(const void *device, int error, const char *format, ...) { return __cverify_use(device), error; }
int dev_warn_probe(const void *device, int error, const char *format, ...) { return __cverify_use(device), error; }
