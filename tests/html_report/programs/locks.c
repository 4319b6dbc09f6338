#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
struct gadget { struct mutex io; spinlock_t lock; };
static DEFINE_RWLOCK(table);
static void never_called(void) {}
static int gadget_init(void) {
  struct gadget *dev = kzalloc(sizeof *dev, GFP_KERNEL);
  if (!dev) return -ENOMEM;
  mutex_init(&dev->io);
  spin_lock_init(&dev->lock);
  read_lock(&table);
  read_lock(&table);
  read_unlock(&table);
  read_unlock(&table);
  mutex_lock(&dev->io);
  spin_lock(&dev->lock);
  spin_unlock(&dev->lock);
  return 0;
}
module_init(gadget_init);
