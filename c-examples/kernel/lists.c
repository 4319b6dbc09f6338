/* Lists, bit operations and error pointers. */
#include <linux/list.h>
#include <linux/slab.h>

struct entry { int id; struct list_head link; };
static LIST_HEAD(entries);
static DECLARE_BITMAP(ids, 2);

static struct entry *add_entry(void)
{
	unsigned long id = find_first_zero_bit(ids, 2);
	struct entry *entry;

	if (id == 2)
		return ERR_PTR(-ENOSPC);
	entry = kmalloc(sizeof(*entry), GFP_KERNEL | __GFP_NOFAIL);
	BUG_ON(test_and_set_bit(id, ids));
	entry->id = id;
	list_add_tail(&entry->link, &entries);
	return entry;
}

void exercise(void)
{
	struct entry *entry, *next;
	int expected = 0;

	BUG_ON(IS_ERR(add_entry()) || IS_ERR(add_entry()));
	BUG_ON(PTR_ERR(add_entry()) != -ENOSPC);
#if FAULT
	list_for_each_entry(entry, &entries, link) {
#else
	list_for_each_entry_safe(entry, next, &entries, link) {
#endif
		BUG_ON(entry->id != expected++);
		list_del(&entry->link);
		kfree(entry);
	}
	BUG_ON(expected != 2 || !list_empty(&entries));
}

// cverify --env linux --entry exercise -DFAULT=0 => holds
// cverify --env linux --entry exercise -DFAULT=1 --check memory => violated last_line=31
