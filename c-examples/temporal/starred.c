// A link that may flap for ever, and that can always be brought to rest. Neither CTL nor LTL alone says both.
extern _Bool __VERIFIER_nondet_bool(void);
int up, is_latched;

int main(void) {
  for (;;) {
    if (!is_latched) up = !up;
    if (up && __VERIFIER_nondet_bool()) is_latched = 1;
  }
}
// cverify --spec 'A (F G up)' => violated lasso
// cverify --spec 'AG E (F G up)' => holds
// cverify --spec 'A (F G up) || AG EF !up' => violated
// cverify --spec 'E (G F up && G F !up) && A (G F !up || F AG up)' => holds
// cverify --spec 'AG E (G F !up)' => violated
// cverify --spec 'AG (!is_latched && !up -> E (G F up && G F !up))' => holds
