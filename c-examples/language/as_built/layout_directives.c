// What attributes and pragmas do to a struct. gcc ignores `_packed_`, which is no spelling of `packed`.
#include <assert.h>
struct __attribute__((packed, aligned(2))) model { char c; int i; };
struct __attribute__((copy((struct model *)0))) copied { char c; int i; };
struct __attribute__((_packed_)) misspelt { char c; int i; };
struct __attribute__((ms_struct)) units { char a : 3, b : 6; short c : 1; int : 0; char d; };
#pragma pack(push, outer, 0x2)
struct two { char c; int i; };
#pragma pack(push, 1)
#pragma pack(pop, outer)
struct natural { char c; int i; };
#ifdef REVERSED
#pragma scalar_storage_order big-endian
#endif
struct word { int i; };

int main(void) {
  assert(sizeof(struct copied) == 6 && sizeof(struct misspelt) == 8 && sizeof(struct units) == 8);
  assert(sizeof(struct two) == 6 && sizeof(struct natural) == 8);
}
// cverify --check assert => holds assumes=_packed_
// cverify --check assert -DREVERSED => error says=scalar_storage_order
