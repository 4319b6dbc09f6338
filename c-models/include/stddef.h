#pragma once
#ifdef __LP64__
typedef unsigned long size_t;
typedef long ptrdiff_t;
#else
typedef unsigned size_t;
typedef int ptrdiff_t;
#endif
#if __SIZEOF_WCHAR_T__ == 2 || defined __LP64__
typedef __WCHAR_TYPE__ wchar_t;
#else
typedef long wchar_t;
#endif
typedef struct { char __bytes[sizeof(long) == 8 ? 32 : 48] __attribute__((aligned(16))); } max_align_t;
#undef NULL
#define NULL ((void *)0)
#undef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
