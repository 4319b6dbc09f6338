/* These calls leave no trace that `call` could see, so to let it name them would prove that they never happen. */
extern int __VERIFIER_nondet_int(void);
extern void __VERIFIER_assume(int), __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);
extern void *alloca(unsigned long);
extern int external(void), never_called(void);

int main(void) {
  __VERIFIER_atomic_begin();
  __VERIFIER_assume(__VERIFIER_nondet_int());
  __VERIFIER_atomic_end();
  alloca(4);
  return external();
}
// cverify --spec 'AG !call(__VERIFIER_nondet_int)' => error says=function
// cverify --spec 'AG !call(__VERIFIER_assume)' => error says=function
// cverify --spec 'AG !return(__VERIFIER_atomic_begin)' => error says=function
// cverify --spec 'AG !call(alloca)' => error says=function
// cverify --spec 'AG !call(external)' => violated
// cverify --spec 'AG !call(never_called)' => holds
