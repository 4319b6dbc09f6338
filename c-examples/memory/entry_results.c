// The locals of an entry point end when it returns. What it returns, or stores for its caller, is handed over.
#include <stdint.h>
#include <stdlib.h>
struct buffer { char *bytes; long size; };
int *make(void) { int *block = malloc(sizeof *block); return block; }
uintptr_t make_handle(void) { int *block = malloc(sizeof *block); return (uintptr_t)block; }
struct buffer make_buffer(void) { struct buffer made = {malloc(4), 4}; return made; }
void fill(int **out) { int *block = malloc(sizeof *block); *out = block; }
int forget(int fails) {
  int *block = malloc(sizeof *block);
  if (fails) return -1;
  free(block);
  return 0;
}
int *make_two(void) { int *first = malloc(sizeof *first), *second = malloc(sizeof *second); return second; }
// cverify --entry make --check memory => holds
// cverify --entry make_handle --check memory => holds
// cverify --entry make_buffer --check memory => holds
// cverify --entry fill --check memory => holds
// cverify --thread make:2 --thread make_buffer --check memory => holds
// cverify --entry forget --check memory => violated reason=lost
// cverify --entry make_two --check memory => violated reason=lost
