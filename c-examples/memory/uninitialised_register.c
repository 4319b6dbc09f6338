// A store to a device hands its value out of the program; one to a volatile variable only copies it.
#define CONTROL (*(volatile unsigned *)0x40000000)
volatile unsigned shadow;
int main(void) {
  unsigned mode;
  shadow = mode;
  CONTROL |= 1;
  mode SET 4;
  CONTROL = mode;
}
// cverify -DSET== --check uninit => holds
// cverify '-DSET=|=' --check uninit => violated last_line=9 reason=device
