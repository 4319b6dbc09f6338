/* A module is loaded, serves whoever has pinned it, and may be unloaded at any moment when nobody has
   (kernel/module/main.c). */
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

_Bool try_module_get(void *module) { return !module || __cverify_pin_module(); }

void __module_get(void *module) {
  if (module) __atomic_fetch_add(&pins, 1, 5);
}

void module_put(void *module) {
  if (module) __cverify_unpin_module();
}

/* Whether a parameter that is writable in sysfs gets a new value (kernel/params.c). */
_Bool __cverify_next_change(void) {
  __cverify_optionally();
  return !__atomic_load_n(&gone, 5);
}

_Bool __cverify_is_gone(void) { return gone; }

void __cverify_check_loaded(void) {
  __VERIFIER_atomic_begin();
  __cverify_fail_if(gone, "memory", "the module is unloaded while one of its callbacks can still run");
  __VERIFIER_atomic_end();
}

void __cverify_begin_unload(void) {
  __cverify_optionally();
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
