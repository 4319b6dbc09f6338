#pragma once
#include <bits/types.h>
typedef struct _IO_FILE FILE;
typedef struct { long __position; int __state[2]; } fpos_t;
extern FILE *stdin, *stdout, *stderr;
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

int printf(const char *, ...), fprintf(FILE *, const char *, ...), dprintf(int, const char *, ...);
int vprintf(const char *, __builtin_va_list), vfprintf(FILE *, const char *, __builtin_va_list);
int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);
int puts(const char *), fputs(const char *, FILE *), putchar(int), putc(int, FILE *), fputc(int, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
void perror(const char *);

int scanf(const char *, ...), fscanf(FILE *, const char *, ...), sscanf(const char *, const char *, ...);
int vscanf(const char *, __builtin_va_list), vfscanf(FILE *, const char *, __builtin_va_list);
int getchar(void), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *);
char *fgets(char *, int, FILE *), *gets(char *);
size_t fread(void *, size_t, size_t, FILE *);
ssize_t getline(char **, size_t *, FILE *);

FILE *fopen(const char *, const char *), *fdopen(int, const char *), *tmpfile(void);
int fclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fileno(FILE *);
int fseek(FILE *, long, int), fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t), remove(const char *), rename(const char *, const char *);
#define P_tmpdir "/tmp"
FILE *popen(const char *, const char *), *freopen(const char *, const char *, FILE *);
FILE *fmemopen(void *, size_t, const char *), *open_memstream(char **, size_t *);
int pclose(FILE *), fseeko(FILE *, off_t, int), vdprintf(int, const char *, __builtin_va_list);
int vsscanf(const char *, const char *, __builtin_va_list);
off_t ftello(FILE *);
ssize_t getdelim(char **, size_t *, int, FILE *);
char *tmpnam(char *);
void flockfile(FILE *), funlockfile(FILE *);

#define FOPEN_MAX 16
#define TMP_MAX 238328

#ifdef _GNU_SOURCE
int asprintf(char **, const char *, ...), vasprintf(char **, const char *, __builtin_va_list);
#define RENAME_NOREPLACE 1
#define RENAME_EXCHANGE 2
#define RENAME_WHITEOUT 4
#define SEEK_DATA 3
#define SEEK_HOLE 4
#endif
