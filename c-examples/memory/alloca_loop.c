/* A return ends only the last block that alloca made in a loop, and the report says so. */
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
// cverify --check memory -DKEEP=1 => violated last_line=14
// cverify --check memory -DKEEP=0 => holds assumes=alloca
