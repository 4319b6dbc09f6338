#pragma once
#include <bits/types.h>
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define _SC_PAGESIZE 30
#define _SC_NPROCESSORS_ONLN 84
typedef ptrdiff_t intptr_t;
extern char *optarg;
extern int optind, opterr, optopt;
ssize_t read(int, void *, size_t), write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int), pipe(int[2]), dup(int), dup2(int, int), unlink(const char *), access(const char *, int);
int usleep(useconds_t), pause(void), isatty(int), getopt(int, char *const[], const char *);
unsigned sleep(unsigned), alarm(unsigned);
pid_t getpid(void), fork(void);
uid_t getuid(void);
long sysconf(int);
void _exit(int) __attribute__((__noreturn__));
