/* Load-exclusive and store-exclusive. The store compares with the value that was loaded, and may fail for no reason. */
static __thread unsigned long long value;
static __thread _Bool is_reserved;

void __cverify_reserve(unsigned long long loaded) {
  value = loaded;
  is_reserved = 1;
}

/* Ends the reservation. */
_Bool __cverify_is_reserved(void) {
  _Bool was_reserved = is_reserved;
  is_reserved = 0;
  return was_reserved && !__VERIFIER_nondet_bool();
}

unsigned long long __cverify_reserved_value(void) { return value; }
