#pragma once
#include <features.h>
/* Defined here, not in the library, since many programs have an `error` of their own. */
void exit(int), __cverify_print_list(const char *, __builtin_va_list);
static inline void error(int status, int number, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  __cverify_print_list(format, arguments);
  if (status) exit(status);
}
static inline void error_at_line(int status, int number, const char *file, unsigned line, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  __cverify_print_list(format, arguments);
  if (status) exit(status);
}
