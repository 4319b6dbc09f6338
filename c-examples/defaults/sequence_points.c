/* A property sees a variable after every sequence point. */
int x;
_Thread_local int own;
void set(void) { own = 1; }

int main(void) {
#if CASE == 1
  x = 1, x = 0;
#elif CASE == 2
  if ((x = 1) && (x = 0)) return 1;
#elif CASE == 3
  (x = 1) ? (x = 0) : 0;
#else
  int first = x = 1, second = x = 0;
#endif
}
// cverify --spec 'AG x == 0' -DCASE=1 => violated
// cverify --spec 'AG x == 0' -DCASE=2 => violated
// cverify --spec 'AG x == 0' -DCASE=3 => violated
// cverify --spec 'AG own == 0' -DCASE=1 --thread set => error says=thread-local
// cverify --spec 'AG x == 0' -DCASE=4 => violated
