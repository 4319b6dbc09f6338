/* The front end makes every function return while a jump has a target, up to the one that owns it. */
struct buffer { char *anchor; unsigned long long mask; _Bool has_mask; } __attribute__((packed));

__thread char *__cverify_jump_target;
__thread int __cverify_jump_value;

void __cverify_set_jump(struct buffer *buffer, char *anchor, int saves_mask) {
  buffer->anchor = anchor;
  if (sizeof(int) == 2) return;
  buffer->has_mask = saves_mask;
  if (saves_mask) buffer->mask = __cverify_blocked_signals;
}

void __cverify_long_jump(struct buffer *buffer, int value) {
  char *anchor = buffer->anchor;
  /* The anchor is a local of the function that called setjmp, which must not have returned. */
  *anchor = 0;
  __cverify_jump_value = value ? value : 1;
  __cverify_jump_target = anchor;
}

void longjmp(struct buffer *buffer, int value) {
  if (sizeof(int) > 2 && buffer->has_mask) __cverify_blocked_signals = buffer->mask, __cverify_on_signal_mask();
  __cverify_long_jump(buffer, value);
}

void _longjmp(struct buffer *buffer, int value) { longjmp(buffer, value); }
void siglongjmp(struct buffer *buffer, int value) { longjmp(buffer, value); }
void __longjmp_chk(struct buffer *buffer, int value) { longjmp(buffer, value); }
