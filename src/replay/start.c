/* What runs around the user's main. These definitions win over the library's models, and lose to the user's. */
int main(int, char **, char **);
char **__cverify_arguments(int count, int needed) __attribute__((weak));
void __cverify_on_exit(void), __cverify_print(const char *format, __builtin_va_list arguments);

void __cverify_start(void) {
  static char *no_arguments[] = {"program", 0}, *no_environment[] = {0};
  int count = __cverify_input("argc");
  if (count == 0) count = 1;
  main(count, __cverify_arguments ? __cverify_arguments(count, count) : no_arguments, no_environment);
  __cverify_on_exit();
  __cverify_exit();
}

/* The models drop output. Here it is shown, whatever the stream, and the result is still an input. */
#define PRINT(format) \
  __builtin_va_list arguments; \
  __builtin_va_start(arguments, format); \
  __cverify_print(format, arguments); \
  __builtin_va_end(arguments)

static void print(const char *format, ...) { PRINT(format); }

static int any_length(void) {
  int length = __cverify_input("__VERIFIER_nondet_int");
  return length < 0 ? 0 : length;
}

int printf(const char *format, ...) {
  PRINT(format);
  return any_length();
}

int fprintf(void *stream, const char *format, ...) {
  PRINT(format);
  return any_length();
}

int puts(const char *text) { return print("%s\n", text), any_length(); }
int fputs(const char *text, void *stream) { return print("%s", text), any_length(); }
int putchar(int letter) { return print("%c", letter), (unsigned char)letter; }
