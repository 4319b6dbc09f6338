/* Around the part of a function in which a nested one can be called. */
void __cverify_enter_outer(_Bool *is_under_way) {
  __VERIFIER_atomic_begin();
  if (*is_under_way) __cverify_unsupported("a second call, while one is under way, of a function that has a nested one");
  *is_under_way = 1;
  __VERIFIER_atomic_end();
}

void __cverify_leave_outer(_Bool *is_under_way) {
  __VERIFIER_atomic_begin();
  *is_under_way = 0;
  __VERIFIER_atomic_end();
}
