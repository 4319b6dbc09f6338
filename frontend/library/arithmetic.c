static void check_magnitude(_Bool is_negative) {
  __cverify_fail_if(is_negative, "overflow", "the absolute value overflows its type");
}

int abs(int value) {
  int magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

long labs(long value) {
  long magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

long long llabs(long long value) {
  long long magnitude = value < 0 ? -value : value;
  check_magnitude(magnitude < 0);
  return magnitude;
}

int ffs(int value) { return __builtin_ffs(value); }

struct division { int quot, rem; };
struct long_division { long quot, rem; };
struct long_long_division { long long quot, rem; };

struct division div(int a, int b) { return (struct division){a / b, a % b}; }
struct long_division ldiv(long a, long b) { return (struct long_division){a / b, a % b}; }
struct long_long_division lldiv(long long a, long long b) { return (struct long_long_division){a / b, a % b}; }
