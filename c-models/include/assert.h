/* Unguarded: each inclusion looks at NDEBUG again. */
#include <features.h>
void __assert_fail(const char *, const char *, unsigned, const char *) __attribute__((__noreturn__));
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
#undef static_assert
#define static_assert _Static_assert
