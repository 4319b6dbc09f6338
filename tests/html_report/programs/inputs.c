#include <assert.h>
int main(void) {
  char line[3];
  int unset, offset = __VERIFIER_nondet_int();
  for (int at = 0; at < 3; at++) line[at] = __VERIFIER_nondet_char();
  if (offset != -5 || unset != 7) return 0;
  assert(line[0] != 'G');
  assert(line[0] != '{' || line[1] != '"' || line[2] != 'a');
}
