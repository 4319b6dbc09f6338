/* getopt as glibc has it, which moves the operands behind the options. */
char *strchr(const char *, int);

char *optarg;
int optind = 1, opterr = 1, optopt = '?';

/* The operands that were passed over, and the letters that are left of the current argument. */
static int first_operand = 1, after_operands = 1;
static char *rest;

static _Bool is_operand(const char *argument) { return argument[0] != '-' || !argument[1]; }

/* Moves the options that were read since in front of those operands. */
static void gather(char **arguments) {
  for (; after_operands < optind; first_operand++, after_operands++) {
    if (first_operand == after_operands) continue;
    char *option = arguments[after_operands];
    for (int i = after_operands; i > first_operand; i--) arguments[i] = arguments[i - 1];
    arguments[first_operand] = option;
  }
}

/* Says whether there is another argument with options. */
static _Bool advance(int count, char **arguments, _Bool permutes) {
  if (after_operands > optind) after_operands = optind;
  if (first_operand > optind) first_operand = optind;
  gather(arguments);
  while (permutes && optind < count && is_operand(arguments[optind])) optind++;
  after_operands = optind;
  if (optind < count && !is_operand(arguments[optind])) {
    rest = arguments[optind] + 1;
    if (rest[0] != '-' || rest[1]) return 1;
    optind++;
    gather(arguments);
  }
  rest = 0;
  after_operands = optind = first_operand;
  return 0;
}

int getopt(int count, char *const *arguments, const char *letters) {
  if (*letters == '-') __cverify_unsupported("getopt that returns operands");
  _Bool permutes = *letters != '+';
  letters += !permutes;
  if (optind == 0) optind = first_operand = after_operands = 1, rest = 0;
  optarg = 0;
  if (!rest && !advance(count, (char **)arguments, permutes)) return -1;
  char letter = *rest++;
  const char *listed = letter == ':' || letter == ';' ? 0 : strchr(letters, letter);
  _Bool takes_value = listed && listed[1] == ':';
  if (takes_value && *rest) optarg = rest;
  if (takes_value || !*rest) rest = 0, optind++;
  if (!listed) return optopt = letter, '?';
  if (!takes_value || optarg || listed[2] == ':') return letter;
  if (optind >= count) return optopt = letter, *letters == ':' ? ':' : '?';
  optarg = arguments[optind++];
  return letter;
}
