// The bytes of a word, and the bits of a bit-field, come in the target's order.
#include <assert.h>
#include <endian.h>
#include <stdint.h>
#include <string.h>

extern unsigned __VERIFIER_nondet_uint(void);

static union { struct { unsigned version : 4, length : 12; } fields; uint8_t bytes[2]; } header = {{4, 0x123}};

int main(void) {
  uint32_t word = __VERIFIER_nondet_uint(), wire = htobe32(word);
  uint8_t bytes[4];
  memcpy(bytes, &wire, 4);
  assert(bytes[0] == word >> 24 && bytes[3] == (word & 255));
  header.fields.length++;
  assert(header.fields.version == 4 && header.fields.length == 0x124);
  assert(header.bytes[0] == 0x41 && header.bytes[1] == 0x24);
}
// cverify --target armeb-linux-gnueabi => holds
// cverify --target aarch64_be-linux-gnu => holds
// cverify --target arm-linux-gnueabihf --check assert => violated last_line=18
