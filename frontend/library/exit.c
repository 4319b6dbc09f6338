void exit(int status) {
  __cverify_on_exit();
  __cverify_run_destructors();
  __cverify_exit();
}

void _Exit(int status) { __cverify_exit(); }
void _exit(int status) { __cverify_exit(); }
void quick_exit(int status) { __cverify_exit(); }
void abort(void) { __cverify_exit(); }
