#pragma once
/* The types that several headers share. Sizes are glibc's, in both data models. */
#include <bits/byte_order.h>
#include <features.h>
#include <stddef.h>
#ifdef __LP64__
typedef long __int64_t;
typedef unsigned long __uint64_t;
typedef long ssize_t;
#else
typedef long long __int64_t;
typedef unsigned long long __uint64_t;
typedef int ssize_t;
#endif
typedef long off_t, time_t, clock_t, suseconds_t;
typedef int pid_t, clockid_t;
typedef unsigned mode_t, uid_t, gid_t, useconds_t;
struct timespec { time_t tv_sec; long tv_nsec; };
