#pragma once
#include <features.h>
#include <stddef.h>
typedef unsigned wint_t;
#define WEOF 0xffffffffu
size_t wcslen(const wchar_t *);
wchar_t *wcscpy(wchar_t *, const wchar_t *), *wmemset(wchar_t *, wchar_t, size_t);
int wprintf(const wchar_t *, ...);
#define WCHAR_MIN __WCHAR_MIN__
#define WCHAR_MAX __WCHAR_MAX__
