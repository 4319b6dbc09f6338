int *__errno_location(void) { return &__cverify_errno; }

/* Only a program that looks at errno pays for the choice between an error and the end of its input. */
void __cverify_on_failed_input(_Bool has_failed) {
  if (has_failed) (void)__cverify_fails();
}
