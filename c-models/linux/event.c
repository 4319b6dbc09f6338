/* Whether an interrupt is still to be expected. A wait is no deadlock while one is, but one may come and not end it. */
static _Atomic _Bool has_interrupted = 1;
static _Atomic unsigned char disabled_lines;

void __cverify_on_interrupt(void) { has_interrupted = 1; }
void __cverify_on_line_disabled(int change) { disabled_lines += change; }

/* For a thread that is about to sleep, and that any wake-up from now on will reach. No single run shows that all later
   interrupts would leave it asleep, so giving up on them is a guess. */
_Bool __cverify_expects_event(void) {
  if (!__cverify_event_sources || !cverify_maybe()) return 1;
  has_interrupted = 0;
  if (!has_interrupted && disabled_lines < __cverify_event_sources) return 1;
  __cverify_guess("whether a later interrupt ends a wait", (_Bool)0);
  return 0;
}
