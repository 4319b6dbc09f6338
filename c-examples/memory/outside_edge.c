/* An index and a moved pointer reach the same byte of outside memory, whatever the pointer's bits. */
#include <assert.h>
char *buffer(void);

int main(void) {
  char *text = buffer();
  if (!text) return 0;
  char *next = text + 1;
  text[1] = 2;
  assert(*next == 2);
}
// cverify --check assert --engine bmc => holds
