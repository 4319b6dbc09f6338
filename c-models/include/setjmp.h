#pragma once
#include <features.h>
typedef long jmp_buf[sizeof(long) == 8 ? 25 : 39];
typedef jmp_buf sigjmp_buf;
int setjmp(jmp_buf), sigsetjmp(sigjmp_buf, int);
void longjmp(jmp_buf, int) __attribute__((__noreturn__));
void siglongjmp(sigjmp_buf, int) __attribute__((__noreturn__));
int _setjmp(jmp_buf);
void _longjmp(jmp_buf, int) __attribute__((__noreturn__));
/* The name under which the C library has it. */
int __sigsetjmp(sigjmp_buf, int);
#define sigsetjmp(buffer, saves_mask) __sigsetjmp(buffer, saves_mask)
