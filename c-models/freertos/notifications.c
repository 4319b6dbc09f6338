/* Direct notifications. From V10.4 on a task has several, and each function takes an index. */
enum { NO_ACTION, SET_BITS, INCREMENT, SET_WITH_OVERWRITE, SET_WITHOUT_OVERWRITE };

static struct notification {
  uint32_t value;
  _Bool is_pending;
  tasks waiter;
} notifications[MAX_TASKS + 1][NOTIFICATIONS];

#ifdef configTASK_NOTIFICATION_ARRAY_ENTRIES
#define INDEX UBaseType_t index,
#define NOTIFICATION(task) (&notifications[task][index])
#define NAMED(with_index, without) with_index
#else
#define INDEX
#define NOTIFICATION(task) (&notifications[task][0])
#define NAMED(with_index, without) without
#endif

static _Bool notify(struct notification *notification, uint32_t value, int action, uint32_t *previous) {
  _Bool is_accepted = action != SET_WITHOUT_OVERWRITE || !notification->is_pending;
  if (previous) *previous = notification->value;
  if (is_accepted && action != NO_ACTION)
    notification->value = action == SET_BITS ? notification->value | value : action == INCREMENT ? notification->value + 1 : value;
  notification->is_pending = 1;
  return is_accepted;
}

BaseType_t xTaskGenericNotify(task_handle task, INDEX uint32_t value, int action, uint32_t *previous) {
  enter();
  _Bool is_accepted = notify(NOTIFICATION(task->number), value, action, previous);
  wake(&NOTIFICATION(task->number)->waiter);
  leave();
  return is_accepted;
}

BaseType_t xTaskGenericNotifyFromISR(task_handle task, INDEX uint32_t value, int action, uint32_t *previous, BaseType_t *wants_switch) {
  enter_from_handler();
  _Bool is_accepted = notify(NOTIFICATION(task->number), value, action, previous);
  leave_from_handler(wake(&NOTIFICATION(task->number)->waiter), wants_switch);
  return is_accepted;
}

void NAMED(vTaskGenericNotifyGiveFromISR, vTaskNotifyGiveFromISR)(task_handle task, INDEX BaseType_t *wants_switch) {
  enter_from_handler();
  notify(NOTIFICATION(task->number), 0, INCREMENT, NULL);
  leave_from_handler(wake(&NOTIFICATION(task->number)->waiter), wants_switch);
}

uint32_t NAMED(ulTaskGenericNotifyTake, ulTaskNotifyTake)(INDEX BaseType_t clears, TickType_t ticks) {
  enter();
  struct notification *notification = NOTIFICATION(self);
  if (notification->value == 0) notification->is_pending = 0, block(&notification->waiter, ticks, NULL);
  uint32_t value = notification->value;
  notification->value = clears || value == 0 ? 0 : value - 1;
  notification->is_pending = 0;
  leave();
  return value;
}

BaseType_t NAMED(xTaskGenericNotifyWait, xTaskNotifyWait)(INDEX uint32_t cleared_before, uint32_t cleared_after, uint32_t *value,
                                                          TickType_t ticks) {
  enter();
  struct notification *notification = NOTIFICATION(self);
  if (!notification->is_pending) notification->value &= ~cleared_before, block(&notification->waiter, ticks, NULL);
  _Bool has_come = notification->is_pending;
  if (value) *value = notification->value;
  if (has_come) notification->value &= ~cleared_after;
  notification->is_pending = 0;
  leave();
  return has_come;
}

#ifdef configTASK_NOTIFICATION_ARRAY_ENTRIES
BaseType_t xTaskGenericNotifyStateClear(task_handle task, UBaseType_t index) {
#else
BaseType_t xTaskNotifyStateClear(task_handle task) {
#endif
  enter();
  _Bool was_pending = NOTIFICATION(number_of(task))->is_pending;
  NOTIFICATION(number_of(task))->is_pending = 0;
  leave();
  return was_pending;
}

uint32_t NAMED(ulTaskGenericNotifyValueClear, ulTaskNotifyValueClear)(task_handle task, INDEX uint32_t bits) {
  enter();
  uint32_t value = NOTIFICATION(number_of(task))->value;
  NOTIFICATION(number_of(task))->value &= ~bits;
  leave();
  return value;
}

