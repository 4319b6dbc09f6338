#pragma once
#include <strings.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *mempcpy(void *, const void *, size_t), *memset(void *, int, size_t);
void *memchr(const void *, int, size_t), *memrchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *), strnlen(const char *, size_t);
char *strcpy(char *, const char *), *stpcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
char *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *);
size_t strspn(const char *, const char *), strcspn(const char *, const char *);
char *strpbrk(const char *, const char *), *strsep(char **, const char *);
char *strtok(char *, const char *), *strtok_r(char *, const char *, char **);
char *strdup(const char *), *strndup(const char *, size_t), *strerror(int);
void explicit_bzero(void *, size_t);
void *memccpy(void *, const void *, int, size_t);
char *stpncpy(char *, const char *, size_t), *strsignal(int);
size_t strxfrm(char *, const char *, size_t);
#ifdef _GNU_SOURCE
char *strchrnul(const char *, int), *strcasestr(const char *, const char *);
void *memmem(const void *, size_t, const void *, size_t);
#endif
