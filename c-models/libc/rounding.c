/* Every operation rounds to nearest, which is 0 on each target. */
int fegetround(void) { return 0; }

int fesetround(int mode) {
  if (mode != 0) __cverify_unsupported("a rounding mode other than to nearest");
  return 0;
}
