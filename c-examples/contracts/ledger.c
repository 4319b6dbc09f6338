/* Contracts on functions that change globals and write through pointers, and on one without a body. */
#include <assert.h>
#define LIMIT 1000
extern int __VERIFIER_nondet_int(void);
int balance, fees;

/*@ ensures 0 <= \result < LIMIT;
    assigns \nothing; */
int read_amount(void);

/*@ requires 0 <= amount < LIMIT && 0 <= balance <= 10 * LIMIT;
  @ ensures balance == \old(balance) + amount;
  @ assigns balance; */
void deposit(int amount) {
  balance += amount + (FAULT == 1 && balance == 77);
  if (FAULT == 2 && amount == 5) fees++;
}

//@ requires \valid(cells + (0..1));
//@ ensures cells[0] <= cells[1];
//@ ensures \old(cells[0] <= cells[1]) ==> cells[0] == \old(cells[0]);
//@ assigns cells[0..1];
void order(int *cells) {
  int first = cells[0], *saved = &first;
  if (cells[1] < *saved) {
    cells[0] = cells[1];
    cells[1] = *saved;
    if (FAULT == 3) cells[2] = 0;
  }
}

int main(void) {
  int amounts[3] = {read_amount(), read_amount(), 7};
  deposit(amounts[0]);
  assert(balance == amounts[0] && (FAULT == 2 || fees == 0));
  order(amounts);
  assert(amounts[0] <= amounts[1] && (FAULT == 3 || amounts[2] == 7));
  /* True, but the contract of order does not say so. */
  assert(FAULT != 4 || amounts[1] < LIMIT);
}
// cverify --modular --check assert,overflow,memory -DFAULT=0 => holds assumes=read_amount
// cverify --modular --check assert -DFAULT=1 => violated reason=postcondition
// cverify --modular --check assert -DFAULT=2 => violated reason=assigns
// cverify --modular --check assert -DFAULT=3 => violated reason=assigns
// cverify --modular --check assert -DFAULT=4 => unknown reason=weak
// cverify --modular --spec 'AG fees == 0' -DFAULT=0 => error says=--modular
