#pragma once
#include <linux/errno.h>
#include <linux/types.h>
#include <string.h>

static inline ssize_t strscpy(char *to, const char *from, size_t size) {
  if (size == 0) return -E2BIG;
  size_t length = 0;
  for (; length < size - 1 && from[length]; length++) to[length] = from[length];
  to[length] = 0;
  return from[length] ? -E2BIG : (ssize_t)length;
}
