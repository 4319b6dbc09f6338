/* Linked by the calls after which it matters that printf, scanf and their kin use a stream too. */
extern void *stdin, *stdout, *stderr;

void __cverify_watch_standard_streams(void) {}
void __cverify_on_standard_stream(int number) { __cverify_use_stream(number == 0 ? stdin : number == 1 ? stdout : stderr); }
