// A fill of unknown length, in any of several records, leaves the pointers beside it whole.
#include <assert.h>
#include <string.h>

unsigned __VERIFIER_nondet_uint(void);

struct record {
  long long tag;
  int *targets[2];
} records[3];
int target;

int main(void) {
  struct record *chosen = records + __VERIFIER_nondet_uint() % 3;
  chosen->tag = 0x0101;
  unsigned which = __VERIFIER_nondet_uint() % 2;
  chosen->targets[which] = &target;
  memset(&chosen->tag, 0, __VERIFIER_nondet_uint() % LENGTHS);
  assert(chosen->targets[which] == &target);
  assert(chosen->tag != 0);
}

// cverify --check assert -DLENGTHS=2 => holds
// cverify --check assert -DLENGTHS=3 => violated last_line=20
