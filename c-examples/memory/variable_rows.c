/* An index past a row, or past a member, stays inside the object and is still out of bounds. */
int main(void) {
  int n = 3, grid[n][n];
  struct { int cells[n]; int after; } record;
  int *end = &grid[0][n], *last = grid[n - 1];
  grid[0][n - 1 + ROW] = 1;
  record.cells[n - 1 + MEMBER] = 1;
  return end == last;
}
// cverify --check memory -DROW=0 -DMEMBER=0 => holds
// cverify --check memory -DROW=1 -DMEMBER=0 => violated last_line=6
// cverify --check memory -DROW=0 -DMEMBER=1 => violated last_line=7
