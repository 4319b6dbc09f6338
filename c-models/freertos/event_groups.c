/* Event groups. Setting bits decides at once which of the waiting tasks are woken, and what they see. */
typedef struct EventGroupDef_t {
  TickType_t bits;
  tasks waiters;
} *group_handle;

static struct {
  TickType_t wanted, seen;
  _Bool clears, needs_all;
} event_waits[MAX_TASKS + 1];

static _Bool satisfies(TickType_t bits, TickType_t wanted, _Bool needs_all) { return needs_all ? (bits & wanted) == wanted : (bits & wanted) != 0; }

group_handle xEventGroupCreate(void) { return allocate(sizeof(struct EventGroupDef_t), 0); }
group_handle xEventGroupCreateStatic(void *buffer) { return allocate(sizeof(struct EventGroupDef_t), 1); }

static void set_bits(group_handle group, TickType_t bits) {
  TickType_t cleared = 0;
  tasks satisfied = 0;
  group->bits |= bits;
  for (unsigned char task = 1; group->waiters >> task; task++) {
    if (!(group->waiters & bit_of(task)) || !satisfies(group->bits, event_waits[task].wanted, event_waits[task].needs_all)) continue;
    event_waits[task].seen = group->bits;
    if (event_waits[task].clears) cleared |= event_waits[task].wanted;
    satisfied |= bit_of(task);
  }
  group->bits &= ~cleared;
  group->waiters &= ~satisfied;
  wake(&satisfied);
}

/* `bits` are those that the group had when the call began. */
static TickType_t wait_for_bits(group_handle group, TickType_t bits, TickType_t wanted, _Bool clears, _Bool needs_all, TickType_t ticks) {
  if (!satisfies(bits, wanted, needs_all)) {
    event_waits[self].wanted = wanted, event_waits[self].clears = clears, event_waits[self].needs_all = needs_all;
    if (!block(&group->waiters, ticks, NULL)) return event_waits[self].seen;
    bits = group->bits;
  }
  if (clears && satisfies(bits, wanted, needs_all)) group->bits &= ~wanted;
  return bits;
}

TickType_t xEventGroupWaitBits(group_handle group, TickType_t wanted, BaseType_t clears, BaseType_t needs_all, TickType_t ticks) {
  enter();
  TickType_t bits = wait_for_bits(group, group->bits, wanted, clears, needs_all, ticks);
  leave();
  return bits;
}

TickType_t xEventGroupSync(group_handle group, TickType_t set, TickType_t wanted, TickType_t ticks) {
  enter();
  TickType_t bits = group->bits | set;
  set_bits(group, set);
  bits = wait_for_bits(group, bits, wanted, 1, 1, ticks);
  leave();
  return bits;
}

TickType_t xEventGroupGetBitsFromISR(group_handle group) {
  __VERIFIER_atomic_begin();
  TickType_t bits = group->bits;
  __VERIFIER_atomic_end();
  return bits;
}

/* A task that is woken may have run before the bits are read again. */
TickType_t xEventGroupSetBits(group_handle group, TickType_t bits) {
  enter();
  set_bits(group, bits);
  leave();
  return xEventGroupGetBitsFromISR(group);
}

TickType_t xEventGroupClearBits(group_handle group, TickType_t bits) {
  enter();
  TickType_t before = group->bits;
  group->bits &= ~bits;
  leave();
  return before;
}

/* An interrupt handler leaves its work on a group to the timers' task in this way. */
BaseType_t xTimerPendFunctionCallFromISR(void *function, void *first, uint32_t second, BaseType_t *wants_switch) {
  __cverify_unsupported("a call that a handler leaves to the timers' task");
  return pdFAIL;
}

BaseType_t xEventGroupSetBitsFromISR(group_handle group, TickType_t bits, BaseType_t *wants_switch) {
  return xTimerPendFunctionCallFromISR(NULL, group, bits, wants_switch);
}

