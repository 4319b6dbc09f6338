/* A round-robin arbiter serves each of SIZE clients that asks. */
extern int __VERIFIER_nondet_int(void);
_Bool asks[SIZE];
unsigned turn;
int main(void) {
  for (;;) {
    unsigned client = __VERIFIER_nondet_int();
    if (client < SIZE) asks[client] = 1;
    asks[turn] = 0;
    turn = turn + 1 < SIZE ? turn + 1 : 0;
  }
}
