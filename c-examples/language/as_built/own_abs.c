/* gcc never calls a program's own abs, unless builtins are off. */
#include <assert.h>
int abs(int value) { return value; }
int negative = -3;

int main(void) { assert(abs(negative) == 3); }
// cverify --check assert => holds assumes=-fno-builtin
// cverify --check assert -fno-builtin => violated
// cverify --check assert -ffreestanding => violated
