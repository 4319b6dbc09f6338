/* One counter serves every loop, and the last loop has nothing to do with the array. */
#include <assert.h>
enum { N = 1000000 };
int cells[N];
int main(void) {
  int i, total = 0;
  for (i = 0; i < N; i++) cells[i] = 7;
  for (i = 0; i < N; i++) assert(cells[i] == 7);
  for (i = 0; i < N; i++) total += 2;
  assert(total == 2 * N);
}
// cverify --check assert --engine cegar => holds
