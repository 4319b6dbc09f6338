#pragma once
#include <bits/file_modes.h>
#include <sys/types.h>
struct stat {
#ifdef __LP64__
  dev_t st_dev; ino_t st_ino; nlink_t st_nlink; mode_t st_mode; uid_t st_uid; gid_t st_gid; dev_t st_rdev;
#else
  dev_t st_dev; int __gap; ino_t st_ino; mode_t st_mode; nlink_t st_nlink; uid_t st_uid; gid_t st_gid;
  dev_t st_rdev; int __second_gap;
#endif
  off_t st_size; blksize_t st_blksize; blkcnt_t st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  long __reserved[sizeof(long) == 8 ? 3 : 2];
};
#define st_atime st_atim.tv_sec
#define st_mtime st_mtim.tv_sec
#define st_ctime st_ctim.tv_sec
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISBLK(mode) (((mode) & S_IFMT) == S_IFBLK)
#define S_ISCHR(mode) (((mode) & S_IFMT) == S_IFCHR)
#define S_ISFIFO(mode) (((mode) & S_IFMT) == S_IFIFO)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)
#define S_ISSOCK(mode) (((mode) & S_IFMT) == S_IFSOCK)
#define S_TYPEISMQ(status) ((status)->st_mode & 0)
#define S_TYPEISSEM(status) ((status)->st_mode & 0)
#define S_TYPEISSHM(status) ((status)->st_mode & 0)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
int stat(const char *, struct stat *), fstat(int, struct stat *), mkdir(const char *, mode_t);
int lstat(const char *, struct stat *), fstatat(int, const char *, struct stat *, int);
int chmod(const char *, mode_t), fchmod(int, mode_t), mkfifo(const char *, mode_t), mkdirat(int, const char *, mode_t);
mode_t umask(mode_t);

#define DEFFILEMODE 0666
#define ACCESSPERMS 0777
#define ALLPERMS 07777
#define S_IEXEC 0100
#define S_IWRITE 0200
#define S_IREAD 0400
#define S_BLKSIZE 512

#ifdef _GNU_SOURCE
#define STATX_TYPE 0x00000001U
#define STATX_MODE 0x00000002U
#define STATX_ATTR_COMPRESSED 0x00000004
#define STATX_NLINK 0x00000004U
#define STATX_UID 0x00000008U
#define STATX_ATTR_IMMUTABLE 0x00000010
#define STATX_GID 0x00000010U
#define STATX_ATIME 0x00000020U
#define STATX_ATTR_APPEND 0x00000020
#define STATX_ATTR_NODUMP 0x00000040
#define STATX_MTIME 0x00000040U
#define STATX_CTIME 0x00000080U
#define STATX_INO 0x00000100U
#define STATX_SIZE 0x00000200U
#define STATX_BLOCKS 0x00000400U
#define STATX_BASIC_STATS 0x000007ffU
#define STATX_ATTR_ENCRYPTED 0x00000800
#define STATX_BTIME 0x00000800U
#define STATX_ALL 0x00000fffU
#define STATX_ATTR_AUTOMOUNT 0x00001000
#define STATX_MNT_ID 0x00001000U
#define STATX_ATTR_MOUNT_ROOT 0x00002000
#define STATX_DIOALIGN 0x00002000U
#define STATX_ATTR_VERITY 0x00100000
#define STATX_ATTR_DAX 0x00200000
#define STATX__RESERVED 0x80000000U
#endif
