#pragma once
#include <bits/thread_types.h>
#ifdef __USE_MISC
#include <endian.h>
#include <sys/select.h>
#endif
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef __int64_t int64_t, loff_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned u_int, uint, u_int32_t, id_t;
typedef unsigned long u_long, ulong, ino_t;
typedef __uint64_t u_int64_t, dev_t;
typedef size_t nlink_t;
typedef long blksize_t, blkcnt_t;
typedef int key_t;
typedef char *caddr_t;
