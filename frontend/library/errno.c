__thread int __cverify_errno;

int *__errno_location(void) { return &__cverify_errno; }
