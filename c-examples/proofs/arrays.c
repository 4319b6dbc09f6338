/* A million cells, proved by what is true of one arbitrary cell. */
#include <assert.h>
enum { N = 1000000 };
int source[N], copy[N];
int main(void) {
  for (int i = 0; i < N; i++) source[i] = 2 * i + 1;
  for (int i = 0; i < N; i++) copy[i] = source[i];
  for (int i = 0; i < N; i++) assert(copy[i] == 2 * i + 1);
}
// cverify --check assert --engine cegar => holds
