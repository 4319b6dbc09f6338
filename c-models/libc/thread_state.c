/* Apart from the models that write them, so that a program without those reads constants. */
__thread unsigned long long __cverify_blocked_signals;
__thread _Bool __cverify_ignores_cancellation;
/* Indexed by thread number. A wait masks that, or the bounds check would make it depend on the number. */
_Bool __cverify_cancelled[1 << 20];
