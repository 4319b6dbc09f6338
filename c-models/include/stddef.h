#pragma once
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;
#ifdef __i386__
typedef struct { char __bytes[48] __attribute__((aligned)); } max_align_t;
#else
typedef struct { long long __integer; long double __floating; } max_align_t;
#endif
#if __STDC_VERSION__ > 201710L
typedef void *nullptr_t;
#define unreachable() __builtin_unreachable()
#endif
#undef NULL
#define NULL ((void *)0)
#undef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
