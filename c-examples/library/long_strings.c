/* A string that leaves the program is read to its end. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  char name[100];
  memset(name, 'a', sizeof name);
#ifndef BUG
  name[99] = 0;
#endif
  USE;
}
// cverify --check memory -DUSE='printf("%s", name)' => holds
// cverify --check memory -DUSE='printf("%s", name)' -DBUG => violated
// cverify --check memory -DUSE='printf("%.100s", name)' -DBUG => holds
// cverify --check memory -DUSE='fputs(name, stderr)' -DBUG => violated
// cverify --check memory -DUSE='unlink(name)' -DBUG => violated
