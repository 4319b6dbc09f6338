// The linker sorts constructors and the pointers of `.init_array` and `.ctors` by priority. Destructors run backwards.
#include <assert.h>
long order;
#define STEP(n) static void step##n(void) { order = order * 10 + n; }
STEP(1) STEP(2) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8)
#define IN(name) __attribute__((used, section(name), aligned(sizeof(void *))))
static void (*plain[])(void) IN(".init_array") = {step5, step6};
static void (*old)(void) IN(".ctors.65135") = step4;
__attribute__((constructor(300))) static void step3(void) { order = order * 10 + 3; }
static void (*early)(void) IN(".init_array.00200") = step2;
static void (*first)(void) IN(".preinit_array") = step1;

static void last(void) { assert(order == LAST); }
static void (*final[])(void) IN(".fini_array") = {last, step8, step7};
int main(void) { assert(order == 123456); }
// cverify --check assert,memory -DLAST=12345678 => holds
// cverify --check assert -DLAST=12345687 => violated
