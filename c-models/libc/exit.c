void exit(int status) {
  __cverify_reveal(status);
  __cverify_on_exit();
  __cverify_run_destructors();
  __cverify_exit();
}

void _Exit(int status) { __cverify_exit(); }
void _exit(int status) { __cverify_exit(); }
void quick_exit(int status) { __cverify_exit(); }

void abort(void) {
  __cverify_fail_if(1, "abort", "abort is called");
  __cverify_exit();
}
