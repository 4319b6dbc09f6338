#pragma once
#include <bits/byte_order.h>
#include <features.h>
#ifdef __USE_MISC
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define PDP_ENDIAN __PDP_ENDIAN
#define BYTE_ORDER __BYTE_ORDER
#if __BYTE_ORDER == __LITTLE_ENDIAN
#define __AS_BIG(bits, value) __builtin_bswap##bits(value)
#define __AS_LITTLE(bits, value) ((__UINT##bits##_TYPE__)(value))
#else
#define __AS_BIG(bits, value) ((__UINT##bits##_TYPE__)(value))
#define __AS_LITTLE(bits, value) __builtin_bswap##bits(value)
#endif
#define htobe16(value) __AS_BIG(16, value)
#define be16toh(value) __AS_BIG(16, value)
#define htole16(value) __AS_LITTLE(16, value)
#define le16toh(value) __AS_LITTLE(16, value)
#define htobe32(value) __AS_BIG(32, value)
#define be32toh(value) __AS_BIG(32, value)
#define htole32(value) __AS_LITTLE(32, value)
#define le32toh(value) __AS_LITTLE(32, value)
#define htobe64(value) __AS_BIG(64, value)
#define be64toh(value) __AS_BIG(64, value)
#define htole64(value) __AS_LITTLE(64, value)
#define le64toh(value) __AS_LITTLE(64, value)
#endif
