/* Moves that add up to 2^40 bytes do not bring a pointer back. */
char buffer[8];

int main(void) {
  char *at = buffer;
  for (int i = 0; i < 1024; i++) at += STEP;
  *at = 1;
}
// cverify --check memory -DSTEP=0x40000000 => violated
// cverify --check memory -DSTEP=0 => holds
