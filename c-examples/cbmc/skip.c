// The code under proof, with contracts and invariants in CBMC's syntax.
#include <stddef.h>

static void skip_spaces(const char *text, size_t *at, size_t length)
__CPROVER_requires(length <= 1000000 && __CPROVER_is_fresh(text, length) && __CPROVER_is_fresh(at, sizeof *at) && *at <= length)
__CPROVER_ensures(__CPROVER_old(*at) <= *at && *at <= length)
__CPROVER_ensures(*at < length ==> text[*at] != ' ')
__CPROVER_assigns(*at)
{
  size_t i = *at;
  for (; i < length + SLACK; i++)
  __CPROVER_assigns(i)
  __CPROVER_loop_invariant(__CPROVER_loop_entry(i) <= i && i <= length)
  __CPROVER_decreases(length - i)
  {
    if (text[i] != ' ') break;
  }
  *at = i;
}

void contract_harness(void) {
  const char *text;
  size_t *at, length;
  skip_spaces(text, at, length);
}
// cverify -DSLACK=0 --entry contract_harness --enforce-contract skip_spaces --check assert,memory => holds
// cverify -DSLACK=1 --entry contract_harness --enforce-contract skip_spaces --check assert,memory => violated
// cverify -DSLACK=0 --entry contract_harness --enforce-contract skip => error says=skip
