/* A property sees a variable after every sequence point. */
int x;
_Thread_local int own;

int main(void) {
#if CASE == 1
  x = 1, x = 0;
#elif CASE == 2
  if ((x = 1) && (x = 0)) return 1;
#else
  (x = 1) ? (x = 0) : 0;
#endif
}
// cverify --spec 'AG x == 0' -DCASE=1 => violated
// cverify --spec 'AG x == 0' -DCASE=2 => violated
// cverify --spec 'AG x == 0' -DCASE=3 => violated
// cverify --spec 'AG own == 0' -DCASE=1 => error says=thread
