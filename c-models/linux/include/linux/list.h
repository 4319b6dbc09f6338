#pragma once
#include <linux/kernel.h>
#define LIST_HEAD_INIT(name) {&(name), &(name)}
#define LIST_HEAD(name) struct list_head name = LIST_HEAD_INIT(name)

/* A list's first link is accessed atomically, since list_empty may be called without the lock. */
static inline void __list_link(struct list_head *before, struct list_head *after) {
  after->prev = before;
  __atomic_store_n(&before->next, after, __ORDERED);
}

static inline void __list_insert(struct list_head *first, struct list_head *last, struct list_head *before) {
  __list_link(last, before->next);
  __list_link(before, first);
}

static inline void INIT_LIST_HEAD(struct list_head *head) { __list_link(head, head); }
static inline int list_empty(const struct list_head *head) { return __atomic_load_n(&head->next, __ORDERED) == head; }
static inline int list_is_last(const struct list_head *entry, const struct list_head *head) { return entry->next == head; }
static inline int list_is_singular(const struct list_head *head) { return !list_empty(head) && head->next == head->prev; }
static inline void list_add(struct list_head *entry, struct list_head *head) { __list_insert(entry, entry, head); }
static inline void list_add_tail(struct list_head *entry, struct list_head *head) { list_add(entry, head->prev); }

static inline void list_del(struct list_head *entry) {
  __list_link(entry->prev, entry->next);
  entry->next = entry->prev = NULL;
}

static inline void list_del_init(struct list_head *entry) {
  __list_link(entry->prev, entry->next);
  INIT_LIST_HEAD(entry);
}

static inline void list_move(struct list_head *entry, struct list_head *head) {
  __list_link(entry->prev, entry->next);
  list_add(entry, head);
}

static inline void list_move_tail(struct list_head *entry, struct list_head *head) {
  __list_link(entry->prev, entry->next);
  list_add_tail(entry, head);
}

static inline void list_splice(const struct list_head *list, struct list_head *head) {
  if (!list_empty(list)) __list_insert(list->next, list->prev, head);
}

static inline void list_splice_init(struct list_head *list, struct list_head *head) {
  list_splice(list, head);
  INIT_LIST_HEAD(list);
}

#define list_splice_tail(list, head) list_splice(list, (head)->prev)
#define list_splice_tail_init(list, head) list_splice_init(list, (head)->prev)
#define list_entry container_of
#define list_first_entry(head, type, member) list_entry((head)->next, type, member)
#define list_last_entry(head, type, member) list_entry((head)->prev, type, member)
#define list_first_entry_or_null(head, type, member) (list_empty(head) ? NULL : list_first_entry(head, type, member))
#define list_next_entry(entry, member) list_entry((entry)->member.next, __typeof__(*(entry)), member)
#define list_prev_entry(entry, member) list_entry((entry)->member.prev, __typeof__(*(entry)), member)
#define list_for_each(at, head) for (at = (head)->next; at != (head); at = at->next)
#define list_for_each_safe(at, after, head) for (at = (head)->next; after = at->next, at != (head); at = after)
#define list_for_each_entry(at, head, member) \
  for (at = list_first_entry(head, __typeof__(*at), member); &at->member != (head); at = list_next_entry(at, member))
#define list_for_each_entry_reverse(at, head, member) \
  for (at = list_last_entry(head, __typeof__(*at), member); &at->member != (head); at = list_prev_entry(at, member))
#define list_for_each_entry_safe(at, after, head, member) \
  for (at = list_first_entry(head, __typeof__(*at), member); \
       &at->member != (head) && (after = list_next_entry(at, member), 1); at = after)
