/* A table and its length are chosen together, and another thread uses both.
 *
 * -DFAULT=1  the short table has the length of the long one
 */
#include <pthread.h>
#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);

static const int few[2] = { 1, 2 }, many[5] = { 1, 2, 3, 4, 5 };

struct chip {
  const int *gains;
  unsigned count;
};

static void *read_gain(void *argument) {
  const struct chip *chip = argument;
  unsigned index = __VERIFIER_nondet_uint();
  return index < chip->count && chip->gains[index] > 2 ? argument : 0;
}

int main(void) {
  struct chip *chip = malloc(sizeof *chip);
  pthread_t reader;
  if (!chip) return 1;
  if (__VERIFIER_nondet_uint()) *chip = (struct chip){ few, FAULT ? 5 : 2 };
  else *chip = (struct chip){ many, 5 };
  if (!pthread_create(&reader, 0, read_gain, chip)) pthread_join(reader, 0);
  free(chip);
}

// cverify -DFAULT=0 --check memory --engine absint => holds
// cverify -DFAULT=1 --check memory --engine absint => unknown
// cverify -DFAULT=1 --check memory => violated
