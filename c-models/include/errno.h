#pragma once
#include <bits/error_numbers.h>
#include <features.h>
int *__errno_location(void);
#define errno (*__errno_location())
#define ENOTSUP EOPNOTSUPP
