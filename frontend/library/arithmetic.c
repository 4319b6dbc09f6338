int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }
int ffs(int value) { return __builtin_ffs(value); }

struct division { int quot, rem; };
struct long_division { long quot, rem; };
struct long_long_division { long long quot, rem; };

struct division div(int a, int b) { return (struct division){a / b, a % b}; }
struct long_division ldiv(long a, long b) { return (struct long_division){a / b, a % b}; }
struct long_long_division lldiv(long long a, long long b) { return (struct long_long_division){a / b, a % b}; }
