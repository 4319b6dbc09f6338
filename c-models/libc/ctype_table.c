/* Files that were preprocessed with glibc's <ctype.h> index this table, from -128 to 255. */
enum { UPPER = 0x100, LOWER = 0x200, ALPHA = 0x400, DIGIT = 0x800, HEX = 0x1000, SPACE = 0x2000,
       PRINT = 0x4000, GRAPH = 0x8000, BLANK = 1, CONTROL = 2, PUNCT = 4, ALNUM = 8 };
enum { ZERO = 128, MARK = PRINT | GRAPH | PUNCT, LETTER = PRINT | GRAPH | ALNUM | ALPHA };

static const unsigned short classes[384] = {
    [ZERO ... ZERO + 8] = CONTROL,
    [ZERO + '\t'] = CONTROL | SPACE | BLANK,
    [ZERO + '\n' ... ZERO + '\r'] = CONTROL | SPACE,
    [ZERO + 14 ... ZERO + 31] = CONTROL,
    [ZERO + ' '] = PRINT | SPACE | BLANK,
    [ZERO + '!' ... ZERO + '/'] = MARK,
    [ZERO + '0' ... ZERO + '9'] = PRINT | GRAPH | ALNUM | DIGIT | HEX,
    [ZERO + ':' ... ZERO + '@'] = MARK,
    [ZERO + 'A' ... ZERO + 'F'] = LETTER | UPPER | HEX,
    [ZERO + 'G' ... ZERO + 'Z'] = LETTER | UPPER,
    [ZERO + '[' ... ZERO + '`'] = MARK,
    [ZERO + 'a' ... ZERO + 'f'] = LETTER | LOWER | HEX,
    [ZERO + 'g' ... ZERO + 'z'] = LETTER | LOWER,
    [ZERO + '{' ... ZERO + '~'] = MARK,
    [ZERO + 127] = CONTROL,
};
static const unsigned short *table = classes + ZERO;

const unsigned short **__ctype_b_loc(void) { return &table; }
