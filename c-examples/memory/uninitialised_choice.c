// `?:` branches on its condition even between two constants. A comparison only computes a number.
int result;
int main(void) {
  int unset;
  result = VALUE;
}
// cverify '-DVALUE=unset ? 10 : 20' --check uninit => violated last_line=5
// cverify '-DVALUE=unset < 3' --check uninit => holds
