/* The highest addresses stand for error codes, and compare as such with null and with every object. */
#include <assert.h>
int object;

int main(void) {
  char *failure = (char *)-12L, *first_failure = (char *)-4095L, *null = 0;
  assert(failure > null && failure >= first_failure);
  assert((char *)&object < first_failure);
}
// cverify --check assert => holds
// cverify --check assert --data-model ilp32 => holds
