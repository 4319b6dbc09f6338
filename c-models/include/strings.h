#pragma once
#include <features.h>
#include <stddef.h>
void bzero(void *, size_t), bcopy(const void *, void *, size_t);
int bcmp(const void *, const void *, size_t), ffs(int), ffsl(long), ffsll(long long);
int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
