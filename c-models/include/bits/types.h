#pragma once
/* The types that several headers share. Sizes are glibc's, on each target. */
#include <bits/byte_order.h>
#include <features.h>
#include <stddef.h>
typedef __INT64_TYPE__ __int64_t;
typedef __UINT64_TYPE__ __uint64_t;
typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t, time_t, clock_t, suseconds_t;
typedef int pid_t, clockid_t;
typedef unsigned mode_t, uid_t, gid_t, useconds_t;
struct timespec { time_t tv_sec; long tv_nsec; };
