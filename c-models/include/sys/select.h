#pragma once
#include <bits/signal_set.h>
#include <bits/types.h>
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
#define FD_SETSIZE 1024
#define NFDBITS (8 * (int)sizeof(long))
typedef long fd_mask;
typedef struct { fd_mask fds_bits[FD_SETSIZE / NFDBITS]; } fd_set;
#define __FD_WORD(descriptor, set) (set)->fds_bits[(descriptor) / NFDBITS]
#define __FD_BIT(descriptor) ((fd_mask)(1UL << (descriptor) % NFDBITS))
#define FD_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(fd_set)))
#define FD_SET(descriptor, set) ((void)(__FD_WORD(descriptor, set) |= __FD_BIT(descriptor)))
#define FD_CLR(descriptor, set) ((void)(__FD_WORD(descriptor, set) &= ~__FD_BIT(descriptor)))
#define FD_ISSET(descriptor, set) ((__FD_WORD(descriptor, set) & __FD_BIT(descriptor)) != 0)
int select(int, fd_set *, fd_set *, fd_set *, struct timeval *);
int pselect(int, fd_set *, fd_set *, fd_set *, const struct timespec *, const sigset_t *);
