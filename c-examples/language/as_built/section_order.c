// With -O, gcc emits a file's variables backwards, after its functions.
#include <assert.h>
int order;
static void one(void) { order = order * 10 + 1; }
static void two(void) { order = order * 10 + 2; }
static void (*first)(void) __attribute__((used, section(".init_array"))) = one;
static void (*second)(void) __attribute__((used, section(".init_array"))) = two;
__attribute__((constructor)) static void three(void) { order = order * 10 + 3; }
static int low __attribute__((used, section("digits"))) = 4, high __attribute__((used, section("digits"))) = 5;
extern int __start_digits[];
int main(void) { assert(order * 10 + __start_digits[0] == ORDER); }
// cverify --check assert -DORDER=1234 => holds
// cverify --check assert -DORDER=3215 -O2 => holds
// cverify --check assert -DORDER=1234 -O2 -fno-toplevel-reorder => holds
