#pragma once
#include <features.h>
#include <stddef.h>
#define alloca(size) __builtin_alloca(size)
