#pragma once
#include <linux/compiler.h>
#include <stdbool.h>
#include <stddef.h>
typedef signed char s8, __s8, int8_t;
typedef unsigned char u8, __u8, uint8_t, u_char;
typedef short s16, __s16, int16_t;
typedef unsigned short u16, __u16, uint16_t, __le16, __be16, umode_t, ushort;
typedef int s32, __s32, int32_t, pid_t;
typedef unsigned u32, __u32, uint32_t, __le32, __be32, uint, dev_t, gfp_t, fmode_t, __poll_t;
typedef long long s64, __s64, int64_t, loff_t, ktime_t;
typedef unsigned long long u64, __u64, uint64_t, __le64, __be64;
typedef unsigned long ulong, uintptr_t, phys_addr_t, dma_addr_t, resource_size_t;
typedef long off_t;
typedef ptrdiff_t ssize_t;
typedef void *fl_owner_t;
typedef struct { int counter; } atomic_t;
typedef struct { s64 counter; } atomic64_t;
typedef struct { long counter; } atomic_long_t;
struct list_head { struct list_head *next, *prev; };
#include <cverify/objects.h>
