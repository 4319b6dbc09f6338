/* C from before the standard. */
typedef number;
struct last { int unended };
static number total;
static __attribute__((unused)) spare;
const limit = 3;

add(left, right)
  char right;
{
  register sum = left + right;
  return sum;
}

char *skip(text, count)
  char *text;
{
  return text + count;
}

main() {
  auto index;
  for (index = 0; index < limit; index++) total = add(total, 257);
  if (total != 3 || later(4) != 8 || prototyped(spare, 1) || *skip("abc", 2) != 'c') reach_error();
  return 0;
}

int prototyped(int value) { return value; }
later(value) { return 2 * value; }
