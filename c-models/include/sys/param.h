#pragma once
#include <endian.h>
#include <limits.h>
#include <signal.h>
#include <sys/types.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MAXPATHLEN PATH_MAX
#define howmany(total, each) (((total) + ((each) - 1)) / (each))
#define roundup(value, unit) (howmany(value, unit) * (unit))
#define powerof2(value) ((((value) - 1) & (value)) == 0)
#define NODEV ((dev_t)-1)

#define NOGROUP (-1)
#define NBBY 8
#define MAXSYMLINKS 20
#define MAXHOSTNAMELEN 64
#define HZ 100
#define CANBSIZ 255
#define NOFILE 256
#define NGROUPS 65536
#define NCARGS 131072
#define DEV_BSIZE 512
#define EXEC_PAGESIZE 4096
