/* Queues. A semaphore is one whose items have no size, and a mutex is such a semaphore with an owner. */
enum { TO_BACK, TO_FRONT, OVERWRITE };

typedef struct QueueDefinition {
  UBaseType_t length, item_size, count, first;
  tasks senders, receivers;
  _Bool is_mutex;
  unsigned char owner, depth;
  char *items;
} *queue_handle;

static queue_handle create_queue(UBaseType_t length, UBaseType_t item_size, UBaseType_t count, _Bool is_mutex, _Bool is_static) {
  __cverify_fail_if(length == 0 || count > length, "assert", "a queue or a semaphore is created with no room");
  if (length == 0 || item_size > (size_t)-1 / length) return NULL;
  queue_handle queue = allocate(sizeof *queue, is_static);
  if (!queue) return NULL;
  enter();
  queue->length = length;
  queue->item_size = item_size;
  queue->count = count;
  queue->is_mutex = is_mutex;
  if (item_size) queue->items = __cverify_alloc_kept(length * item_size, 1);
  leave();
  return queue;
}

queue_handle xQueueGenericCreate(UBaseType_t length, UBaseType_t size, uint8_t type) { return create_queue(length, size, 0, 0, 0); }
queue_handle xQueueCreateCountingSemaphore(UBaseType_t most, UBaseType_t count) { return create_queue(most, 0, count, 0, 0); }
queue_handle xQueueCreateMutex(uint8_t type) { return create_queue(1, 0, 1, 1, 0); }
queue_handle xQueueCreateMutexStatic(uint8_t type, void *buffer) { return create_queue(1, 0, 1, 1, 1); }

queue_handle xQueueGenericCreateStatic(UBaseType_t length, UBaseType_t size, uint8_t *storage, void *buffer, uint8_t type) {
  if (size) __cverify_havoc(storage, length * size);
  return create_queue(length, size, 0, 0, 1);
}

queue_handle xQueueCreateCountingSemaphoreStatic(UBaseType_t most, UBaseType_t count, void *buffer) {
  return create_queue(most, 0, count, 0, 1);
}

void vQueueDelete(queue_handle queue) {
  enter();
  __cverify_fail_if(queue->senders || queue->receivers, "locking", "a queue is deleted while a task waits for it");
  if (queue->items) __cverify_free(queue->items);
  __cverify_free(queue);
  leave();
}

void vQueueAddToRegistry(queue_handle queue, const char *name) {}
void vQueueUnregisterQueue(queue_handle queue) {}

BaseType_t xQueueAddToSet(queue_handle queue, queue_handle set) {
  __cverify_unsupported("a set of queues");
  return pdFAIL;
}

static _Bool has_room(queue_handle queue, BaseType_t position) { return queue->count < queue->length || position == OVERWRITE; }

static _Bool put(queue_handle queue, const void *item, BaseType_t position) {
  if (position == OVERWRITE) queue->count = 0;
  if (queue->item_size) {
    if (position == TO_FRONT) queue->first = (queue->first ? queue->first : queue->length) - 1;
    UBaseType_t slot = queue->first + (position == TO_FRONT ? 0 : queue->count);
    __cverify_copy(queue->items + (slot < queue->length ? slot : slot - queue->length) * queue->item_size, item, queue->item_size);
  }
  queue->count++;
  return wake(&queue->receivers);
}

static _Bool take(queue_handle queue, void *item, _Bool removes) {
  if (queue->item_size) __cverify_copy(item, queue->items + queue->first * queue->item_size, queue->item_size);
  if (!removes) return 0;
  if (queue->item_size) queue->first = queue->first + 1 < queue->length ? queue->first + 1 : 0;
  queue->count--;
  return wake(&queue->senders);
}

/* The owner keeps a borrowed priority until it holds no mutex at all. */
static void release(queue_handle mutex) {
  task_handle owner = &task_table[mutex->owner];
  __cverify_fail_if(mutex->owner != self, "locking", "a task gives a mutex that another holds");
  if (mutex->owner && --owner->mutexes == 0) set_priority(mutex->owner, owner->base_priority);
  mutex->owner = 0;
}

BaseType_t xQueueGenericSend(queue_handle queue, const void *item, TickType_t ticks, BaseType_t position) {
  enter();
  __cverify_fail_if(queue->is_mutex && queue->count, "locking", "a mutex that is not held is given");
  while (!has_room(queue, position) && !block(&queue->senders, ticks, NULL)) continue;
  _Bool sends = has_room(queue, position);
  if (sends && queue->is_mutex) release(queue);
  if (sends) put(queue, item, position);
  leave();
  return sends;
}

BaseType_t xQueueGenericSendFromISR(queue_handle queue, const void *item, BaseType_t *wants_switch, BaseType_t position) {
  enter_from_handler();
  __cverify_fail_if(queue->is_mutex, "locking", "an interrupt handler gives a mutex");
  _Bool sends = has_room(queue, position);
  leave_from_handler(sends && put(queue, item, position), wants_switch);
  return sends;
}

BaseType_t xQueueGiveFromISR(queue_handle queue, BaseType_t *wants_switch) {
  return xQueueGenericSendFromISR(queue, NULL, wants_switch, TO_BACK);
}

static _Bool receive(queue_handle queue, void *item, TickType_t ticks, _Bool removes) {
  enter();
  while (!queue->count && !block(&queue->receivers, ticks, NULL)) continue;
  _Bool receives = queue->count;
  if (receives) take(queue, item, removes);
  leave();
  return receives;
}

static _Bool receive_from_handler(queue_handle queue, void *item, BaseType_t *wants_switch, _Bool removes) {
  enter_from_handler();
  __cverify_fail_if(queue->is_mutex, "locking", "an interrupt handler takes a mutex");
  _Bool receives = queue->count;
  leave_from_handler(receives && take(queue, item, removes), wants_switch);
  return receives;
}

BaseType_t xQueueReceive(queue_handle queue, void *item, TickType_t ticks) { return receive(queue, item, ticks, 1); }
BaseType_t xQueuePeek(queue_handle queue, void *item, TickType_t ticks) { return receive(queue, item, ticks, 0); }
BaseType_t xQueuePeekFromISR(queue_handle queue, void *item) { return receive_from_handler(queue, item, NULL, 0); }

BaseType_t xQueueReceiveFromISR(queue_handle queue, void *item, BaseType_t *wants_switch) {
  return receive_from_handler(queue, item, wants_switch, 1);
}

/* The owner of a mutex borrows the priority of a more urgent task that waits for it. */
BaseType_t xQueueSemaphoreTake(queue_handle queue, TickType_t ticks) {
  enter();
  for (_Bool is_late = 0; !queue->count && !is_late;) {
    task_handle owner = queue->owner ? &task_table[queue->owner] : NULL;
    if (owner && ticks && owner->priority < task_table[self].priority) set_priority(owner->number, task_table[self].priority);
    is_late = block(&queue->receivers, ticks, owner);
    if (is_late && ticks && queue->owner && !queue->receivers && task_table[queue->owner].mutexes == 1)
      set_priority(queue->owner, task_table[queue->owner].base_priority);
  }
  _Bool takes = queue->count;
  if (takes) queue->count--, wake(&queue->senders);
  if (takes && queue->is_mutex) queue->owner = self, task_table[self].mutexes++;
  leave();
  return takes;
}

BaseType_t xQueueTakeMutexRecursive(queue_handle mutex, TickType_t ticks) {
  enter();
  _Bool is_mine = !mutex->count && mutex->owner == self;
  leave();
  if (!is_mine && !xQueueSemaphoreTake(mutex, ticks)) return pdFAIL;
  enter();
  mutex->depth++;
  leave();
  return pdPASS;
}

BaseType_t xQueueGiveMutexRecursive(queue_handle mutex) {
  enter();
  _Bool is_mine = !mutex->count && mutex->owner == self;
  __cverify_fail_if(!is_mine, "locking", "a task gives a mutex that it does not hold");
  if (is_mine && --mutex->depth == 0) release(mutex), put(mutex, NULL, TO_BACK);
  leave();
  return is_mine;
}

BaseType_t xQueueGenericReset(queue_handle queue, BaseType_t is_new) {
  enter();
  queue->count = queue->first = 0;
  wake(&queue->senders);
  leave();
  return pdPASS;
}

UBaseType_t uxQueueMessagesWaitingFromISR(queue_handle queue) {
  __VERIFIER_atomic_begin();
  UBaseType_t count = queue->count;
  __VERIFIER_atomic_end();
  return count;
}

UBaseType_t uxQueueMessagesWaiting(queue_handle queue) {
  enter();
  UBaseType_t count = queue->count;
  leave();
  return count;
}

UBaseType_t uxQueueSpacesAvailable(queue_handle queue) { return queue->length - uxQueueMessagesWaiting(queue); }
BaseType_t xQueueIsQueueEmptyFromISR(queue_handle queue) { return uxQueueMessagesWaitingFromISR(queue) == 0; }
BaseType_t xQueueIsQueueFullFromISR(queue_handle queue) { return uxQueueMessagesWaitingFromISR(queue) == queue->length; }

task_handle xQueueGetMutexHolder(queue_handle mutex) {
  enter();
  task_handle owner = mutex->owner ? &task_table[mutex->owner] : NULL;
  leave();
  return owner;
}

