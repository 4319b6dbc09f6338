/* A stream has no contents: reading gives anything, and what is written is dropped. */
static int standard_streams[3];
void *stdin = &standard_streams[0], *stdout = &standard_streams[1], *stderr = &standard_streams[2];

void __cverify_use_stream(void *stream) { __cverify_fail_if(!stream, "memory", "a null stream is used"); }
