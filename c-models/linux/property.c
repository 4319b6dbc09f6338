/* What the driver has learnt of the firmware's properties. Only an overlay adds or removes one, so another answer is a guess.
   Two names with one hash count as one, and so do all after the first few, which can only make a guess of a fault. */
enum { ANSWERS = 16 };
static struct { const void *node; unsigned name; _Bool is_present; } answers[ANSWERS];
static unsigned char count;
static _Bool has_dropped[2];

static unsigned hash_of_name(const unsigned char *name) {
  unsigned hash = 0;
  while (*name) hash = hash * 31 + *name++;
  return hash;
}

/* A hook, so that a driver that only reads values pays nothing. */
void __cverify_on_property(const void *node, const void *text, _Bool is_present) {
  struct device *device = cverify_device();
  unsigned name = hash_of_name(text);
  _Bool differs = 0, is_known = 0;
  __VERIFIER_atomic_begin();
  /* The bound device can be asked by three pointers. */
  if (node == device->of_node || node == device->fwnode) node = device;
  for (unsigned i = 0; i < count; i++) {
    _Bool is_same = (answers[i].node == node) & (answers[i].name == name);
    is_known |= is_same;
    differs |= is_same & (answers[i].is_present != is_present);
  }
  if (!is_known && count < ANSWERS) {
    answers[count].node = node;
    answers[count].name = name;
    answers[count++].is_present = is_present;
  } else if (!is_known) {
    differs = has_dropped[!is_present];
    has_dropped[is_present] = 1;
  }
  __VERIFIER_atomic_end();
  if (differs) __cverify_guess("whether a property of the firmware's comes or goes", (_Bool)0);
}

_Bool __cverify_has_property(const void *node, const void *name) {
  _Bool is_present = cverify_maybe();
  __cverify_on_property(node, name, is_present);
  return is_present;
}
