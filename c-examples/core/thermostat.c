/* The heater's level is in range only for the temperatures that each mode can have, and no one interval says that. */
#include <assert.h>
extern int __VERIFIER_nondet_int(void);

enum { IDLE, HEATING, COOLING } mode;
int temperature = 20000, level;

int main(void) {
  for (;;) {
    int reading = __VERIFIER_nondet_int();
    if (reading < -40000 || reading > 90000) continue;
    if (mode == HEATING) level = (18000 - temperature) / 580;
    else if (mode == COOLING) level = (temperature - 24000) / 660;
    assert(0 <= level && level <= 100);
    temperature = reading;
    if (temperature < 18000) mode = HEATING;
#ifdef BUG
    else if (temperature > 22000) mode = COOLING;
#else
    else if (temperature > 24000) mode = COOLING;
#endif
    else mode = IDLE;
  }
}
// cverify --check assert --engine boxes => holds
// cverify -DBUG --check assert --engine boxes => unknown
// cverify -DBUG --check assert => violated last_line=14
