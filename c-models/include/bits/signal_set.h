#pragma once
typedef struct { unsigned long __bits[128 / sizeof(long)]; } sigset_t;
