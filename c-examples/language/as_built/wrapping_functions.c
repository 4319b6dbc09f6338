// `optimize` and `#pragma GCC optimize` define signed overflow for single functions.
extern int __VERIFIER_nondet_int(void);
__attribute__((optimize("wrapv"))) int by_attribute(int n) { return n + 1; }
__attribute__((optimize("no-wrapv"))) int strict(int n) { return n + 1; }
#pragma GCC push_options
#pragma GCC optimize("O2", "-fwrapv")
int by_pragma(int n) { return n + 1; }
#pragma GCC pop_options
int plain(int n) { return n + 1; }
int main(void) { NEXT(__VERIFIER_nondet_int()); }
// cverify --check overflow -DNEXT=by_attribute => holds
// cverify --check overflow -DNEXT=by_pragma => holds
// cverify --check overflow -DNEXT=plain => violated
// cverify --check overflow -DNEXT=plain -fwrapv => holds
// cverify --check overflow -DNEXT=strict -fwrapv => violated
