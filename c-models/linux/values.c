/* Arbitrary values and fresh memory, for the generated environment and the kernel table. */
void __cverify_touch(const void *, size_t);

enum { MAX_ERRNO = 4095, USUAL_NAME = 15, LONGEST_NAME = LONGEST_STRING + 2 };

_Bool cverify_maybe(void) { return __VERIFIER_nondet_bool(); }
unsigned long cverify_any(void) { return __VERIFIER_nondet_ulong(); }
void cverify_assume(_Bool condition) { __VERIFIER_assume(condition); }
void cverify_sleep(void) { might_sleep(); }

/* Other threads make the calls in the caller's place, which shows all but a deadlock with what that holds. */
void cverify_may_call_back(void) {
  if (__cverify_mutexes_held && cverify_maybe()) __cverify_unsupported("a callback under a mutex that the caller of the kernel holds");
}

_Bool __cverify_is_short_of_memory(void) { return __cverify_malloc_may_fail() && __VERIFIER_nondet_bool(); }

/* These take any input to a value in range, so that no run of a search is lost to an assumption. They only compare and copy
   it, which leaves the explicit engine few values to try. */
unsigned long cverify_below(unsigned long limit) {
  __VERIFIER_assume(limit > 0);
  unsigned long value = __VERIFIER_nondet_ulong();
  return value < limit ? value : limit - 1;
}

long cverify_between(long low, long high) {
  __VERIFIER_assume(low <= high);
  long value = __VERIFIER_nondet_long();
  return low <= value && value <= high ? value : low;
}

int cverify_errno(void) {
  int value = __VERIFIER_nondet_int();
  return -MAX_ERRNO <= value && value < 0 ? value : -1;
}

_Bool __cverify_is_error(const void *pointer) { return (unsigned long)pointer >= (unsigned long)-MAX_ERRNO; }

/* include/linux/err.h. The mask tells the points-to analysis that an error code is no address. */
long PTR_ERR(const void *pointer) { return pointer ? ((long)pointer & MAX_ERRNO) - MAX_ERRNO - 1 : 0; }

/* include/linux/jiffies.h. With 64 bits it does not run backwards, and needs millions of years to get to 2^62. */
unsigned long __cverify_jiffies(void) {
  static unsigned long __cverify_now;
  unsigned long later = __VERIFIER_nondet_ulong();
  __VERIFIER_atomic_begin();
  if (sizeof later < 8 || (__cverify_now <= later && later <= -1UL >> 2)) __cverify_now = later;
  later = __cverify_now;
  __VERIFIER_atomic_end();
  return later;
}

/* The flag of include/linux/once_lite.h, which is not kept. So a run that skips the action may be one that never did it. */
_Bool __cverify_was_done_once(void) {
  if (!cverify_maybe()) return 0;
  __cverify_guess("whether what is done only once has been done before", (_Bool)0);
  return 1;
}

/* As the start of an array, so that a computed index does not make bytes of the members before it. */
void *__cverify_onwards(const void *start) { return &(*(char (*)[1ull << (sizeof start == 8 ? 38 : 30)])start)[0]; }

void cverify_read(const void *start, size_t count) { __cverify_touch(__cverify_onwards(start), count); }
void cverify_write(void *start, size_t count) { __cverify_havoc(start, count); }

/* The core of a bus makes one at a time. */
void cverify_transfer(const void *sent, void *received, size_t count) {
  __VERIFIER_atomic_begin();
  if (sent) cverify_read(sent, count);
  if (received) cverify_write(received, count);
  __VERIFIER_atomic_end();
}

void __cverify_use(const void *object) { __cverify_pass(object, 0); }
void cverify_keep(const void *block) { __cverify_pass(block, 1); }

void *cverify_bytes(size_t count) { return __cverify_alloc_kept(count, 0); }
void *cverify_zeroed(size_t count) { return __cverify_alloc_kept(count, 1); }
void *cverify_owned(size_t count) { return __cverify_alloc(count, 1); }

void cverify_free(const void *block) {
  if (block) __cverify_free((void *)block);
}

/* The front end knows these addresses. The ranges keep two such objects from being one. */
void *__cverify_outside(unsigned range) { return (void *)(unsigned long)(0xffff900000000000 + (range % 1000 + 1ull) * (1 << 28)); }
void *cverify_registers(void) { return __cverify_outside(0); }

void __cverify_write_string(char *text, size_t bytes) {
  if (bytes == 0) return;
  __cverify_havoc(text, bytes - 1);
  ((char *)__cverify_onwards(text))[bytes - 1] = 0;
}

char *cverify_text(size_t longest) {
  char *text = cverify_bytes(longest + 1);
  text[longest] = 0;
  return text;
}

/* A name is known by the size of its block. */
char *cverify_string(void) { return cverify_text(LONGEST_NAME); }

/* The kernel makes most names from a pattern that bounds them, which the model does not know. The guess is made where a
   name is measured, so that a long one that nothing looks at casts no doubt on the run. */
size_t __cverify_measured(const char *text, size_t length) {
  if (length > USUAL_NAME && __cverify_block_size((void *)text) == LONGEST_NAME + 1)
    __cverify_guess("whether a name that the kernel supplies can have more than 15 characters", (_Bool)0);
  return length;
}

char *__cverify_page_of_text(void) {
  char *text = cverify_bytes(PAGE_BYTES);
  text[PAGE_BYTES - 1] = 0;
  return text;
}

/* The object, by way of a value that is known to be a guess. */
void *__cverify_at(void *object, char offset) {
  __VERIFIER_assume(offset == 0);
  return (char *)object + offset;
}

/* One of a null-terminated list of pointers, or null. */
void *cverify_pick(const void *list) {
  void *const *items = list;
  if (!items) return 0;
  unsigned long wanted = __VERIFIER_nondet_ushort(), index = 0;
  while (items[index] && index != wanted) index++;
  return items[index];
}
