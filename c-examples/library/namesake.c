// C does not reserve POSIX's names. A function with other parameters than the library's is the program's own.
#include <assert.h>

int send(int message), open(void);

int main(void) {
  open();
  int answer = send(3);
#ifdef BUG
  assert(answer >= -1);
#endif
}
// cverify --check assert,memory => holds assumes=send
// cverify --check assert -DBUG => violated
