/* Work can always be finished, though new work may keep arriving: E formulas that need a ranking function. */
extern int __VERIFIER_nondet_int(void);
int backlog, closed;
int main(void) {
  backlog = __VERIFIER_nondet_int();
  while (backlog > 0) {
    if (__VERIFIER_nondet_int() && backlog < 2000000000) backlog += 2;
    backlog--;
  }
  closed = 1;
  for (;;) {}
}
// cverify --engine cegar --spec 'AG EF closed' => holds
// cverify --engine cegar --spec 'AF closed' => violated lasso
// cverify --engine cegar --spec 'EF EG backlog > 0' => holds
// cverify --engine cegar --spec 'AG (backlog > 0 -> E[backlog > 0 U backlog == 0])' => holds
// cverify --engine cegar --spec 'AG (closed -> EF backlog > 0)' => violated
// cverify --engine cegar --spec 'EF (backlog > 5 && AF closed)' => violated
// cverify --engine cegar --ltl 'F G backlog <= 0 -> F closed' => holds
// cverify --engine bmc --spec 'EF EG backlog > 0' => holds
// cverify --engine bmc --spec 'AF closed' => violated lasso
