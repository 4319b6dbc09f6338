/* A ring of SIZE slots under any sequence of puts and gets. */
extern int __VERIFIER_nondet_int(void);
int slots[SIZE];
unsigned head, tail, fill;
int main(void) {
  for (;;) {
    if (fill < SIZE && __VERIFIER_nondet_int()) {
      slots[head] = __VERIFIER_nondet_int();
      head = (head + 1) % SIZE;
      fill++;
    } else if (fill > 0) {
      slots[tail] = 0;
      tail = (tail + 1) % SIZE;
      fill--;
    }
  }
}
