/* sprintf does not model wide strings, and does not take one for a narrow string. */
#include <assert.h>
#include <stdio.h>

int main(void) {
  char text[4];
  assert(sprintf(text, "%ls", L"ab") == 2);
}
// cverify --check assert => error says=sprintf
