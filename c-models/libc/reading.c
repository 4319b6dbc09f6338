/* How the models read the program's memory, and the three ways in which data leaves the program. */

void __cverify_touch(const void *start, size_t count) {
  const volatile char *bytes = start;
  if (count == 0) return;
  char first = bytes[0], last = bytes[count - 1];
  (void)first, (void)last;
}

/* Any one byte stands for all of them. */
static char any_byte(const volatile char *start, size_t count) {
  /* Arbitrary, but no inputs that a replay must supply. */
  unsigned char near;
  size_t far;
  size_t index = count <= 256 ? near : far;
  return index < count ? start[index] : 0;
}

void __cverify_touch_between(const void *start, size_t count) {
  if (__cverify_checks_races() && count > 2) any_byte(start, count);
}

void __cverify_reveal_bytes(const void *start, size_t count) {
  const volatile char *bytes = start;
  if (!__cverify_checks_uninit() || count == 0) return;
  /* A choice of index is dear for explicit states, and the ends need none. */
  if (count > 2) __cverify_reveal(any_byte(bytes, count));
  else __cverify_reveal(bytes[0]), __cverify_reveal(bytes[count - 1]);
}

enum { SHORT_TEXT = 13, LARGEST_READ_WHOLE = 4095 };

/* One expression, since a loop needs an invariant, and a short one, since its cost grows fast. */
static _Bool is_long(const volatile char *s, size_t most) {
  return most > 0 && s[0] && most > 1 && s[1] && most > 2 && s[2] && most > 3 && s[3] && most > 4 && s[4] &&
         most > 5 && s[5] && most > 6 && s[6] && most > 7 && s[7] && most > 8 && s[8] && most > 9 && s[9] &&
         most > 10 && s[10] && most > 11 && s[11] && most > 12 && s[12];
}

/* Replay has its own definition. */
size_t __cverify_object_size(const char *text) { return __cverify_block_size((void *)text); }

/* Reads a string, or `most` characters of it. The result is its length only if `counts`. */
size_t __cverify_read_text(const char *text, size_t most, _Bool counts) {
  if (!counts && !__cverify_checks_memory() && !__cverify_checks_races() && !__cverify_checks_uninit()) {
    __cverify_touch(text, most != 0);
    return 0;
  }
  _Bool has_long_input = 0, has_own_text = 0, is_terminated = 0;
  __cverify_on_long_text(&has_long_input);
  __cverify_on_text(text, &has_own_text, &is_terminated);
  if (is_terminated && !counts) {
    /* Only for races, since a read of strerror's table is dear. */
    __cverify_on_output(text, most ? 3 : 0);
    return 0;
  }
  /* A loop's head ends the step, which keeps that table out of the solver's query for the test above. */
  if (has_own_text) for (int lap = 0; lap < 1;) lap++;
  /* No engine proves in good time that a loop over an arbitrary string stays in a larger object. */
  size_t size = __cverify_object_size(text), largest = has_long_input ? 2 * SHORT_TEXT : LARGEST_READ_WHOLE, length = 0;
  if (!counts && !is_long(text, most)) return 0;
  if (size - 1 >= largest && !is_terminated && (!counts || is_long(text, most))) {
    if (most > SHORT_TEXT) __cverify_assumption("a long string in a large object has a terminator, and races only on its first 13 characters");
    if (counts && most > SHORT_TEXT) return SHORT_TEXT + (size_t)(__cverify_guess("the length of a long string", 0u) >> 2);
    return SHORT_TEXT;
  }
  if (!counts && has_long_input) {
    if (is_long(text + SHORT_TEXT, most - SHORT_TEXT)) __cverify_touch(text + 2 * SHORT_TEXT, most > 2 * SHORT_TEXT);
    return 0;
  }
  while (length < most && text[length]) length++;
  return length;
}

void __cverify_output_bytes(const void *start, size_t count) {
  __cverify_touch(start, count);
  __cverify_on_output(start, count);
  __cverify_reveal_bytes(start, count);
}

size_t __cverify_output_text(const char *text, size_t most, _Bool counts) { return __cverify_read_text(text, most, counts); }
void __cverify_output_value(unsigned long long value) { __cverify_reveal(value); }

/* A name or a command for the system. */
void __cverify_output_path(const char *path) { __cverify_output_text(path, -1, 0); }

/* Reads only the start, for main's arguments and for the kernel's names, which are arbitrary bytes. */
void __cverify_print_string(const char *text) {
  if (!text) return;
  (void)is_long(text, __cverify_checks_memory() ? SHORT_TEXT : 1);
  if (__cverify_checks_memory()) __cverify_assumption("a printed string of more than 12 characters has a terminator");
}
