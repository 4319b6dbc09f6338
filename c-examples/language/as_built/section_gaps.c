// gcc aligns a struct of 16 bytes or more beyond its type, so such a table has gaps unless its entries say `aligned`.
#include <assert.h>
struct entry { struct entry *next; long key, value; };
#ifdef ALIGNED
#define ENTRY __attribute__((used, section("table"), aligned(8)))
#else
#define ENTRY __attribute__((used, section("table")))
#endif
struct entry one ENTRY = {0, 1, 10};
struct entry two ENTRY = {&one, 2, 20};

#ifdef LOCAL
void never_called(void) { static struct entry three ENTRY; }
#endif

int main(void) {
  extern struct entry __start_table[], __stop_table[];
  extern char __start_absent[] __attribute__((weak));
  one.value++;
  assert(!__start_absent && two.next == __start_table && __start_table->value == 11);
  assert((char *)__stop_table - (char *)__start_table == 2 * sizeof one);
}
// cverify --check assert,memory -DALIGNED => holds
// cverify --check assert => violated last_line=21
// cverify --check assert -DLOCAL => error says=section
