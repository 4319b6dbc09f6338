/* For a number that it does not know, glibc writes the message into a buffer of the thread's (C11 7.24.6.2). */
enum { LAST_ERROR = 133, PREFIX = sizeof "Unknown error " - 1, LONGEST_NUMBER = sizeof "-2147483648" - 1 };
static __thread char unknown[PREFIX + LONGEST_NUMBER + 1] = "Unknown error ";

/* glibc's longest message stands for all the others, so that a buffer that is too small for some is found. */
char *strerror(int number) {
  if (number < 0 || number > LAST_ERROR) {
    __cverify_havoc(unknown + PREFIX, LONGEST_NUMBER);
    return unknown;
  }
  __cverify_assumption("strerror gives the same text of 49 characters for every error that it knows");
  return "Invalid or incomplete multibyte or wide character";
}

/* The "C" locale translates nothing. */
char *gettext(const char *message) { return (char *)message; }
char *dgettext(const char *domain, const char *message) { return (char *)message; }
char *dcgettext(const char *domain, const char *message, int category) { return (char *)message; }
