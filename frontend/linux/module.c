/* A module is loaded, serves whoever has pinned it, and is unloaded at some moment when nobody has. */
static unsigned pins;
static _Bool going, gone;

_Bool __cverify_pin_module(void) {
  __VERIFIER_atomic_begin();
  _Bool pinned = !going;
  pins += pinned;
  __VERIFIER_atomic_end();
  return pinned;
}

void __cverify_unpin_module(void) { __atomic_fetch_sub(&pins, 1, 5); }

void __cverify_check_loaded(void) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(gone, "memory", "the module is unloaded while one of its callbacks can still run");
  __VERIFIER_atomic_end();
}

void __cverify_on_loaded(void);

void __cverify_begin_unload(void) {
  __cverify_on_loaded();
  __cverify_idle_until(pins == 0);
  going = 1;
  __VERIFIER_atomic_end();
}

void __cverify_finish_unload(void) {
  __cverify_on_return();
  __atomic_store_n(&gone, 1, 5);
}

/* A module whose init fails is gone at once. */
_Bool __cverify_finish_load(int result) {
  if (result < 0) __atomic_store_n(&gone, 1, 5);
  return result >= 0;
}
