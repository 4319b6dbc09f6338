// A harness as CBMC's users write it: it calls a static function by its file-local name, and inputs need no body.
#include <stdlib.h>

size_t nondet_size(void);
void __CPROVER_file_local_skip_c_skip_spaces(const char *text, size_t *at, size_t length);

void harness(void) {
  size_t length = nondet_size(), at = 0;
  __CPROVER_assume(length <= 4);
  char *text = malloc(length);
  __CPROVER_assume(text != NULL);
  __CPROVER_havoc_object(text);
  __CPROVER_assert(__CPROVER_rw_ok(text, length) && !__CPROVER_r_ok(text, length + 1), "the block has its size");
  __CPROVER_assert(__CPROVER_r_ok("a", 2) && !__CPROVER_w_ok("a", 1) && !__CPROVER_same_object(text, &at), "literals");
  __CPROVER_file_local_skip_c_skip_spaces(text, &at, length);
  __CPROVER_assert(__CPROVER_forall { size_t i; (i < at + MORE) ==> text[i] == ' ' }, "only spaces are skipped");
  free(text);
  __CPROVER_assert(!__CPROVER_r_ok(text, 0), "the block is gone");
}
// cverify skip.c -DSLACK=0 -DMORE=0 --entry harness --strict --check assert,memory => holds assumes=--modular
// cverify skip.c -DSLACK=1 -DMORE=0 --entry harness --strict --check memory => violated
// cverify skip.c -DSLACK=0 -DMORE=1 --entry harness --strict --check assert => violated last_line=16
