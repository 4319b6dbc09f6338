/* Load-exclusive and store-exclusive. The store compares with the value that was loaded, and may fail for no reason. */
static __thread unsigned long long value;
/* 0 for none, 1 after a relaxed load, 2 after one that acquires. */
static __thread unsigned char reservation;

void __cverify_reserve(unsigned long long loaded, _Bool acquires) {
  value = loaded;
  reservation = 1 + acquires;
}

/* Gives the reservation, unless it was lost. */
int __cverify_end_reservation(void) {
  int held = reservation;
  reservation = 0;
  return __VERIFIER_nondet_bool() ? 0 : held;
}

unsigned long long __cverify_reserved_value(void) { return value; }
