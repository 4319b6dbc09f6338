// An attribute in brackets belongs to the declaration before its specifiers or after its name, and elsewhere to a type.
#include <assert.h>

typedef int word;
[[noreturn]] void stop(void);
void helper(void) {}
[[gnu::aligned(64), maybe_unused]] static char first;
struct [[__gnu__::__packed__]] header { char kind; word length [[deprecated("old")]]; };
struct plain { char kind; char wide [[gnu::aligned(8)]]; [[other::packed]] int length; };
#ifdef AFTER_TYPE
struct late { char kind; int length; } [[gnu::packed]];
#endif

int main(int argc, [[maybe_unused]] char **argv) {
  switch (argc) {
  case 1: [[fallthrough]];
  case 2: [[gnu::fallthrough]];
  default: break;
  }
  assert(__alignof__(first) == 64 && sizeof(struct header) == 5 && sizeof(struct plain) == 16);
  stop();
  assert(0);
}
// cverify --check assert => holds
// cverify --check assert -DAFTER_TYPE => error says=after
