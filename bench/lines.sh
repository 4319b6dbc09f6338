#!/usr/bin/env bash
# Prints a program of about LINES lines for timing translation: small functions, each called once.
#   lines.sh scalars|pointers LINES
set -euo pipefail

case $1 in
    scalars) cell=s member=t ;;
    pointers) cell='p->b[k]' member='p->a' ;;
    *) echo "expected scalars or pointers" >&2 && exit 2 ;;
esac
functions=$(($2 / 10))

echo 'struct record { int a, b[4]; } g; int s, t, total;'
for ((i = 0; i < functions; i++)); do
    echo "int f$i(int x, struct record *p) {
  int y = x + $i;
  for (int k = 0; k < 4; k++) {
    if ($cell > y) $member += k;
    else $cell = y ^ k;
  }
  total += $member;
  return y + $member;
}"
done
echo 'int main(void) { int x = 0;'
for ((i = 0; i < functions; i++)); do echo "  x = f$i(x, &g);"; done
echo '}'
