// Every call on a file may fail, and one that succeeds stays within what POSIX promises.
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  char buffer[9];
  struct { struct stat status; int after; } about = {.after = 7};
  int file = open("log", O_RDONLY);
  assert(file >= -1);
  if (file < 0 || fstat(file, &about.status) != 0) return 1;
  assert(about.after == 7);
  ssize_t count = pread(file, buffer, 8, 0);
  if (count >= 0) buffer[count] = 0;
#if FAULT == 1
  assert(close(file) == 0);
#elif FAULT == 2
  assert(fwrite("ab", 1, 2, stdout) == 2);
#elif FAULT == 3
  assert(fflush(stdout) == 0);
#elif FAULT == 4
  buffer[readlink("link", buffer, sizeof buffer)] = 0;
#elif FAULT == 5
  unlink(0);
#endif
}
// cverify --check assert,memory => holds
// cverify --check assert,memory --data-model ilp32 => holds
// cverify --check assert -DFAULT=1 => violated last_line=18
// cverify --check assert -DFAULT=2 => violated last_line=20
// cverify --check assert -DFAULT=3 => violated last_line=22
// cverify --check memory -DFAULT=4 => violated last_line=24
// cverify --check memory -DFAULT=5 => violated last_line=26
