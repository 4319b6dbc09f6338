/* Sizes, alignments and bit-fields as in the System V ABI. */
#include <assert.h>
#include <stddef.h>
#include <string.h>

struct padded { char tag; long long value; short tail; };
struct __attribute__((packed)) tight { char tag; int value; };
struct aligned { char tag; int value __attribute__((aligned(16))); };
struct members { char tag; _Alignas(8) char first; _Alignas(short) char second; };
struct flags { unsigned low : 3; signed middle : 5; unsigned : 0; _Bool on : 1; unsigned wide : 30; };
struct flexible { short count; int items[]; };
#pragma pack(push, 2)
struct pragma { char tag; int value; };
#pragma pack(pop)
enum __attribute__((packed)) small { SMALL = 200 };
typedef int byte __attribute__((mode(QI)));

int main(void) {
  assert(offsetof(struct padded, value) == sizeof(long) && sizeof(struct padded) == 8 + 2 * sizeof(long));
  assert(sizeof(struct tight) == 5 && sizeof(struct aligned) == 32 && _Alignof(struct aligned) == 16);
  assert(sizeof(struct flexible) == 4 && sizeof(struct pragma) == 6 && sizeof(enum small) == 1 && sizeof(byte) == 1);
  assert(offsetof(struct members, second) == 10 && sizeof(struct members) == 16);
  assert(sizeof (int[]){[1] = 2} == 8);
  struct flags flags = {9, -3, 2, 5};
  assert(sizeof flags == 8 && flags.low == 1 && flags.middle == -3 && flags.on == 1 && flags.low - 2 < 0);
  assert((flags.low += 7) == 0 && (flags.middle = 16) == -16 && flags.wide-- == 5);
  unsigned char bytes[sizeof flags];
  memcpy(bytes, &flags, sizeof flags);
  assert(bytes[0] == 0x80 && bytes[4] == 9);
  return 0;
}
