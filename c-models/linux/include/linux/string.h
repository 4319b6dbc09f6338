#pragma once
#include <linux/errno.h>
#include <linux/types.h>
#include <string.h>

ssize_t strscpy(char *to, const char *from, size_t size);
