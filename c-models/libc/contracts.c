/* Checks an assigns clause. One call at a time watches one arbitrary byte that the clause does not
   name. The byte is of no interest if it turns out to belong to an object that the call itself makes. */
static __thread const char *watched;
static __thread _Bool watching, written;

static _Bool covers(const char *start, size_t bytes) { return (start <= watched) & (watched < start + bytes); }

_Bool __cverify_watch_begin(void) {
  const char *any;
  _Bool chosen;
  _Bool begins = !watching & (chosen == 1);
  watched = begins ? any : watched;
  watching |= begins;
  written &= !begins;
  return begins;
}

void __cverify_watch_allow(_Bool mine, const void *start, size_t bytes) { __VERIFIER_assume(!(mine & covers(start, bytes))); }

_Bool __cverify_watch_end(_Bool mine) {
  _Bool broken = mine & written;
  watching &= !mine;
  return broken;
}

void __cverify_watch_birth(const void *start, size_t bytes) { __VERIFIER_assume(!(watching & covers(start, bytes))); }
void __cverify_watch_write(const void *start, size_t bytes) { written |= watching & covers(start, bytes); }
