#include <pthread.h>
#include <stdlib.h>
struct account { int balance; };
int fee = 3;
int scale(int amount) {
  amount = amount * 100;
  return amount;
}
void *pay(void *shared) {
  struct account *own = shared;
  int amount = 5;
  int cents = scale(amount);
  own->balance += amount + fee;
  return 0;
}
int main(void) {
  struct account *account = calloc(1, sizeof *account);
  pthread_t first, second;
  if (!account) return 0;
  fee++;
  pthread_create(&first, 0, pay, account);
  pthread_create(&second, 0, pay, account);
  pthread_join(first, 0);
  pthread_join(second, 0);
}
