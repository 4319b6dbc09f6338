/* Pointers that outlive what they point at. */
#include <alloca.h>
#include <stdlib.h>
int *kept;

static void visit(int round) {
  int local = round;
  if (round == 0 || FAULT != 1) kept = &local;
  *kept += 1;
}

static int *scratch(void) {
  int *cell = alloca(sizeof *cell);
  *cell = 1;
  return cell;
}

int main(void) {
  for (int round = 0; round < 3; round++) visit(round);
  int *inner;
  {
    int scoped = 1;
    inner = &scoped;
  }
  if (FAULT == 2) return *inner;
  if (FAULT == 3) return *scratch();
  char *block = malloc(8), *larger = realloc(block, 16);
  if (FAULT == 4 && block && larger) return block[0];
  if (FAULT == 5 && larger) free(larger + 1);
  free(larger ? larger : block);
}
// cverify --check memory -DFAULT=0 => holds
// cverify --check memory -DFAULT=1 => violated last_line=9 reason=lifetime
// cverify --check memory -DFAULT=2 => violated last_line=25 reason=scoped
// cverify --check memory -DFAULT=3 => violated last_line=26 reason=lifetime
// cverify --check memory -DFAULT=4 => violated last_line=28 reason=freed
// cverify --check memory -DFAULT=5 => violated last_line=29 reason=start
