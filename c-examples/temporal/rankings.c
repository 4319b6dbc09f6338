/* Loops over arbitrary 32-bit data that end, each for another reason, and their twins that need not. */
extern int __VERIFIER_nondet_int(void);
#define any __VERIFIER_nondet_int

/* (x, y) falls lexicographically. */
void lexicographic(int x, int y) {
  while (x > 0 && y > 0)
    if (any()) x--, y = any();
    else y--;
}

/* Neither variable falls on its own, but their sum does. */
void exchange(int x, int y) {
  while (x > 0 && y > 0 && x < 1000000 && y < 1000000)
    if (any()) x -= 2, y++;
    else y -= 2, x++;
}

/* The stride has to be known to be positive. */
void stride(int x, int step) {
  if (step >= LEAST)
    while (x > 0) x -= step;
}

/* The counter first moves away from its goal. */
void phases(int x, int y) {
  if (x < 1000 && y < 1000 && y > -1000)
    while (x > 0 && x < 1000000) x += y, y--;
}

/* With the largest bound, the counter wraps before it can pass it. */
void inclusive(unsigned bound) {
  for (unsigned i = 0; i <= bound; i++) {}
}

void euclid(unsigned a, unsigned b) {
  while (b != 0) {
    unsigned rest = a % b;
    a = b, b = rest;
  }
}

void search(int low, int high) {
  if (low < 0 || high > 1000000) return;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (any()) low = middle + LEAST;
    else high = middle;
  }
}

int ackermann(int m, int n) {
  if (m <= 0) return n + 1;
  return n <= 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
}
// cverify --engine cegar --check termination -DLEAST=1 --entry lexicographic => holds
// cverify --engine cegar --check termination -DLEAST=1 --entry exchange => holds
// cverify --engine cegar --check termination -DLEAST=1 --entry stride => holds
// cverify --engine cegar --check termination -DLEAST=0 --entry stride => violated lasso
// cverify --engine cegar --check termination -DLEAST=1 --entry phases => holds
// cverify --engine cegar --check termination -DLEAST=1 --entry inclusive => violated lasso
// cverify --engine cegar --check termination -DLEAST=1 --entry euclid => holds
// cverify --engine cegar --check termination -DLEAST=1 --entry search => holds
// cverify --engine cegar --check termination -DLEAST=0 --entry search => violated lasso
// cverify --engine cegar --check termination -DLEAST=1 --entry ackermann => holds
