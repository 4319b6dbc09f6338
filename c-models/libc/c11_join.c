int pthread_join(unsigned long, void **);
enum { THRD_ERROR = 2 };

int thrd_join(unsigned long thread, int *result) {
  void *value;
  if (pthread_join(thread, &value)) return THRD_ERROR;
  if (result) *result = (long)value;
  return 0;
}
