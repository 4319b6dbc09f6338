/* What runs around the user's main. These definitions win over the library's models, and lose to the user's. */
int main(int, char **, char **);
char **__cverify_arguments(int count, int needed) __attribute__((weak));
void __cverify_on_exit(void);
int __cverify_print(const char *format, __builtin_va_list arguments);
int __cverify_printed(__cverify_size count), __cverify_printed_to(void *stream, __cverify_size count);

void __cverify_start(void) {
  static char *no_arguments[] = {"program", 0}, *no_environment[] = {0};
  int count = __cverify_input("argc");
  if (count == 0) count = 1;
  main(count, __cverify_arguments ? __cverify_arguments(count, count) : no_arguments, no_environment);
  __cverify_on_exit();
  __cverify_exit();
}

/* The models drop output. Here it is shown, whatever the stream, and whether it fails is still an input. */
#define PRINT(format) \
  __builtin_va_list arguments; \
  __builtin_va_start(arguments, format); \
  int count = __cverify_print(format, arguments); \
  __builtin_va_end(arguments)

int __cverify_put_text(void *stream, __cverify_size count);

static int print(const char *format, ...) {
  PRINT(format);
  return count;
}

int printf(const char *format, ...) {
  PRINT(format);
  return __cverify_printed(count);
}

int fprintf(void *stream, const char *format, ...) {
  PRINT(format);
  return __cverify_printed_to(stream, count);
}

int puts(const char *text) { return __cverify_put_text(0, print("%s\n", text)); }
int fputs(const char *text, void *stream) { return print("%s", text), __cverify_put_text(stream, 1); }
void __cverify_output_character(unsigned char letter) { print("%c", letter); }

/* Only a heap block has a size here. */
__cverify_size __cverify_object_size(const char *text) { return 1; }
