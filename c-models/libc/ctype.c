/* The "C" locale. A test gives glibc's bit for its class, which need not fit in a byte. */
enum { UPPER = 0x100, LOWER = 0x200, ALPHA = 0x400, DIGIT = 0x800, HEX = 0x1000, SPACE = 0x2000,
       PRINT = 0x4000, GRAPH = 0x8000, BLANK = 1, CONTROL = 2, PUNCT = 4, ALNUM = 8 };

static int within(int c, int first, int last) { return c >= first && c <= last; }
static int is_letter(int c) { return within(c, 'a', 'z') | within(c, 'A', 'Z'); }
static int is_letter_or_digit(int c) { return is_letter(c) | within(c, '0', '9'); }

/* The argument indexes a table (C11 7.4). */
static int look_up(int c, int is_member, int member, int other) {
  __cverify_fail_if((c < EOF) | (c > 255), "memory", "a <ctype.h> function gets neither EOF nor an unsigned char");
  return is_member ? member : other;
}

int isdigit(int c) { return look_up(c, within(c, '0', '9'), DIGIT, 0); }
int islower(int c) { return look_up(c, within(c, 'a', 'z'), LOWER, 0); }
int isupper(int c) { return look_up(c, within(c, 'A', 'Z'), UPPER, 0); }
int isprint(int c) { return look_up(c, within(c, ' ', '~'), PRINT, 0); }
int isgraph(int c) { return look_up(c, within(c, '!', '~'), GRAPH, 0); }
int isalpha(int c) { return look_up(c, is_letter(c), ALPHA, 0); }
int isalnum(int c) { return look_up(c, is_letter_or_digit(c), ALNUM, 0); }
int isxdigit(int c) { return look_up(c, within(c, '0', '9') | within(c, 'a', 'f') | within(c, 'A', 'F'), HEX, 0); }
int isblank(int c) { return look_up(c, (c == ' ') | (c == '\t'), BLANK, 0); }
int isspace(int c) { return look_up(c, (c == ' ') | within(c, '\t', '\r'), SPACE, 0); }
int iscntrl(int c) { return look_up(c, (c == 127) | within(c, 0, 31), CONTROL, 0); }
int ispunct(int c) { return look_up(c, within(c, '!', '~') & !is_letter_or_digit(c), PUNCT, 0); }
int tolower(int c) { return look_up(c, within(c, 'A', 'Z'), c | ('a' - 'A'), c); }
int toupper(int c) { return look_up(c, within(c, 'a', 'z'), c & ~('a' - 'A'), c); }
int isascii(int c) { return within(c, 0, 127); }
int toascii(int c) { return c & 127; }
