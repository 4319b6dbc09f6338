#pragma once
#include <features.h>
/* Defined here, not in the library, since many programs have an `error` of their own. */
void exit(int);
static inline void error(int status, int number, const char *format, ...) {
  if (status) exit(status);
}
static inline void error_at_line(int status, int number, const char *file, unsigned line, const char *format, ...) {
  if (status) exit(status);
}
