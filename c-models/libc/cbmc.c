/* CBMC's primitives that are plain functions. As there, a run goes on after an assertion has failed. */
void __CPROVER_assert(_Bool condition, const char *description) { __cverify_fail_if(!condition, "assert", "an assertion fails"); }
void __CPROVER_precondition(_Bool condition, const char *description) { __CPROVER_assert(condition, description); }
void __CPROVER_postcondition(_Bool condition, const char *description) { __CPROVER_assert(condition, description); }
void __CPROVER_assume(_Bool condition) { __VERIFIER_assume(condition); }
void __CPROVER_cover(_Bool condition) {}
void __CPROVER_input(const char *name, ...) {}
void __CPROVER_output(const char *name, ...) {}
void __CPROVER_printf(const char *format, ...) {}
void __CPROVER_atomic_begin(void) { __VERIFIER_atomic_begin(); }
void __CPROVER_atomic_end(void) { __VERIFIER_atomic_end(); }
void __CPROVER_fence(const char *kind, ...) { __atomic_thread_fence(5); }
void *__CPROVER_allocate(size_t size, _Bool zeroed) { return zeroed ? __cverify_alloc(size, 1) : __cverify_alloc(size, 0); }
void __CPROVER_deallocate(void *block) { __cverify_free(block); }
void __CPROVER_havoc_slice(void *start, size_t count) { __cverify_havoc(start, count); }
int __CPROVER_abs(int number) { return number < 0 ? -number : number; }
_Bool __CPROVER_isnanf(float x) { return __builtin_isnan(x); }
_Bool __CPROVER_isnand(double x) { return __builtin_isnan(x); }
_Bool __CPROVER_isinff(float x) { return __builtin_isinf(x); }
_Bool __CPROVER_isinfd(double x) { return __builtin_isinf(x); }
_Bool __CPROVER_isfinitef(float x) { return __builtin_isfinite(x); }
_Bool __CPROVER_isfinited(double x) { return __builtin_isfinite(x); }
_Bool __CPROVER_isnormalf(float x) { return __builtin_isnormal(x); }
_Bool __CPROVER_isnormald(double x) { return __builtin_isnormal(x); }
_Bool __CPROVER_signf(float x) { return __builtin_signbit(x); }
_Bool __CPROVER_signd(double x) { return __builtin_signbit(x); }
float __CPROVER_fabsf(float x) { return __builtin_fabsf(x); }
double __CPROVER_fabs(double x) { return __builtin_fabs(x); }
