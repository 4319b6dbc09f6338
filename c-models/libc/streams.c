/* A stream has no contents: reading gives anything, and what is written is dropped. */
static struct __cverify_stream input = {.descriptor = 1}, output = {.descriptor = 2}, errors = {.descriptor = 3};
void *stdin = &input, *stdout = &output, *stderr = &errors;

void __cverify_use_stream(void *stream) {
  __cverify_fail_if(!stream, "memory", "a null stream is used");
  if (__cverify_checks_memory() && stream) (void)*(volatile int *)stream;
  __cverify_on_closable_stream(stream);
  __cverify_on_lockable_stream(stream);
  __cverify_on_buffered_stream(stream, 0);
}

_Bool __cverify_is_standard(void *stream) { return (stream == &input) | (stream == &output) | (stream == &errors); }

_Bool __cverify_is_closed_standard(void *stream) {
  return (stream == &input && input.is_closed) || (stream == &output && output.is_closed) || (stream == &errors && errors.is_closed);
}
