/* A block that alloca made in a loop and that outlasts its call is not modelled, so nothing is proved of it. */
#include <alloca.h>
char *kept;

void make(void) {
  for (int i = 0; i < 2; i++) {
    char *block = alloca(4);
    if (i == KEEP) kept = block;
  }
}

int main(void) {
  make();
  *kept = 1;
}
// cverify --check memory -DKEEP=0 => error says=alloca
