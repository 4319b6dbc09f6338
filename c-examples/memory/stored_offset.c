/* A table keeps where the link lies in its entries, and hashes keys that hold a pointer. */
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
struct link { struct link *next; };
struct table { struct link *first; ptrdiff_t link_at; };
struct entry { struct key { char *name; long number; } key; struct link link; };

static unsigned hash(const void *key, size_t size) {
  unsigned sum = 0;
  for (size_t i = 0; i < size; i++) sum += ((const unsigned char *)key)[i];
  return sum;
}
int main(void) {
  struct table table = {0};
  for (int i = 0; i < 3; i++) {
    struct entry *entry = malloc(sizeof *entry);
    *entry = (struct entry){{0, 0x0102 + i}, {table.first}};
    assert(hash(&entry->key, sizeof entry->key) == 3 + i + (FAULT == 1));
    entry->key.name = malloc(1);
    table.link_at = (char *)&entry->link - (char *)entry;
    table.first = &entry->link;
  }
  if (FAULT == 3) ++*(ptrdiff_t *)((char *)&table + offsetof(struct table, link_at));
  while (table.first) {
    struct entry *entry = (struct entry *)((char *)table.first - table.link_at);
    table.first = table.first->next;
    if (FAULT != 2) free(entry->key.name);
    free(entry);
  }
}
// cverify --check assert,memory --malloc never-fails -DFAULT=0 => holds
// cverify --check assert --malloc never-fails -DFAULT=1 => violated last_line=19
// cverify --check memory --malloc never-fails -DFAULT=2 => violated reason=lost
// cverify --check memory --malloc never-fails -DFAULT=3 => error says=offset
