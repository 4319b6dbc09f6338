/* How the models read the program's memory, and the three ways in which data leaves the program. */

void __cverify_touch(const void *start, size_t count) {
  const volatile char *bytes = start;
  if (count == 0) return;
  char first = bytes[0], last = bytes[count - 1];
  (void)first, (void)last;
}

/* Any one of the bytes between the first and the last stands for all of them in a race. */
void __cverify_touch_between(const void *start, size_t count) {
  if (!__cverify_checks_races() || count <= 2) return;
  /* Arbitrary, but no inputs that a replay must supply. */
  unsigned char near;
  size_t far;
  size_t index = count <= 256 ? near : far;
  if (index < count) (void)((const volatile char *)start)[index];
}

enum { SHORT_TEXT = 13, LARGEST_READ_WHOLE = 4096 };

/* One expression, since a loop needs an invariant, and a short one, since its cost grows fast. */
static size_t short_length(const volatile char *s, size_t most) {
  return !(most > 0 && s[0]) ? 0 : !(most > 1 && s[1]) ? 1 : !(most > 2 && s[2]) ? 2 : !(most > 3 && s[3]) ? 3 :
         !(most > 4 && s[4]) ? 4 : !(most > 5 && s[5]) ? 5 : !(most > 6 && s[6]) ? 6 : !(most > 7 && s[7]) ? 7 :
         !(most > 8 && s[8]) ? 8 : !(most > 9 && s[9]) ? 9 : !(most > 10 && s[10]) ? 10 :
         !(most > 11 && s[11]) ? 11 : !(most > 12 && s[12]) ? 12 : SHORT_TEXT;
}

/* No engine proves that a loop over a long and arbitrary string ends in time. Replay has its own definition. */
_Bool __cverify_is_read_whole(const char *text) {
  size_t largest = LARGEST_READ_WHOLE;
  __cverify_on_long_text(&largest);
  return __cverify_block_size((void *)text) - 1 < largest;
}

/* Reads a string, or `most` characters of it. The result is its length only if `counts`. */
size_t __cverify_read_text(const char *text, size_t most, _Bool counts) {
  if (!counts && !__cverify_checks_memory() && !__cverify_checks_races()) {
    __cverify_touch(text, most != 0);
    return 0;
  }
  size_t length = short_length(text, most);
  if (most <= SHORT_TEXT || length < SHORT_TEXT) return length;
  if (__cverify_is_read_whole(text)) {
    size_t whole = SHORT_TEXT;
    while (whole < most && text[whole]) whole++;
    return whole;
  }
  __cverify_assumption("a long string in a large object has a terminator, and does not race after its 13th character");
  return counts ? SHORT_TEXT + (size_t)(__cverify_guess("the length of a long string", 0u) >> 2) : 0;
}

void __cverify_output_bytes(const void *start, size_t count) {
  __cverify_touch(start, count);
  __cverify_on_output(start, count);
}

size_t __cverify_output_text(const char *text, size_t most, _Bool counts) { return __cverify_read_text(text, most, counts); }
void __cverify_output_value(unsigned long long value) {}

/* A name or a command for the system. */
void __cverify_output_path(const char *path) { __cverify_output_text(path, -1, 0); }

/* The kernel's names are arbitrary bytes, of which only the first are read. */
void __cverify_print_string(const char *text) {
  if (!text) return;
  (void)short_length(text, __cverify_checks_memory() ? SHORT_TEXT : 1);
  if (__cverify_checks_memory()) __cverify_assumption("a printed string of more than 12 characters has a terminator");
}
