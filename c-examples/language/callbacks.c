/* A function without a body may call a callback, also one that it finds in a struct. */
#include <assert.h>
struct handlers { int flags; void (*on_event)(void); };
void subscribe(const struct handlers *handlers);
void set_handler(void (*handler)(void));
void set_opaque(void *handler);
int events;
void count(void) { events++; }
int main(void) {
  struct handlers none = {0}, some = {0, count};
  void *opaque = (void *)count;
  subscribe(CASE == 1 ? &some : &none);
  set_handler(CASE == 2 ? count : (void (*)(void))1);
  set_opaque(CASE == 3 ? opaque : &none.flags);
  assert(events == 0);
}
// cverify --check assert -DCASE=0 => holds
// cverify --check assert -DCASE=1 => violated last_line=15
// cverify --check assert -DCASE=2 => violated last_line=15
// cverify --check assert -DCASE=3 => error
// cverify --check assert -DCASE=1 --externals pure => holds
