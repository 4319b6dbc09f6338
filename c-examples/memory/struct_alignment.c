// A struct that is copied whole needs its alignment (C11 6.3.2.3), unless it lies in a packed one.
struct pair { int first, second; };
struct __attribute__((packed)) frame { char kind; struct pair one, more[2]; long stamps[2]; };
static int sum(struct pair pair) { return pair.first + pair.second; }

int main(void) {
  _Alignas(8) char buffer[16] = {0};
  struct pair pair = *(struct pair *)(buffer + READ);
  *(struct pair *)(buffer + WRITE) = pair;
  _Alignas(8) struct frame frame = {0}, *view = &frame;
  view->one = pair;
  pair = view->more[1];
  *view->more = pair;
  return sum(view->one) + view->more->second + *view->stamps;
}
// cverify -DREAD=4 -DWRITE=8 => holds
// cverify -DREAD=2 -DWRITE=8 --check memory => violated last_line=8 reason=misaligned
// cverify -DREAD=4 -DWRITE=1 --check memory => violated last_line=9 reason=misaligned
