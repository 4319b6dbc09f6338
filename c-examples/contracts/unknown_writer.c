/* Of what a function without a body may write, assigns checks the first byte, and the report says so. */
int pair[2];
void fill(int *);

/*@ assigns pair[0]; */
void update(void) { fill(&pair[FIRST]); }

int main(void) { update(); }
// cverify --modular --check assert -DFIRST=0 => holds assumes=assigns
// cverify --modular --check assert -DFIRST=1 => violated
