/* What the driver has learnt of the firmware's properties. Only an overlay adds or removes one, so another answer is a guess.
   A name is known by its address, and the first few answers are kept. */
enum { ANSWERS = 16 };
static struct { const void *node, *name; _Bool is_present; } answers[ANSWERS];
static unsigned char count;

/* A hook, so that a driver that only reads values pays nothing. */
void __cverify_on_property(const void *node, const void *name, _Bool is_present) {
  struct device *device = cverify_device();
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
  }
  __VERIFIER_atomic_end();
  if (differs) __cverify_guess("whether a property of the firmware's comes or goes", (_Bool)0);
}

_Bool __cverify_has_property(const void *node, const void *name) {
  _Bool is_present = cverify_maybe();
  __cverify_on_property(node, name, is_present);
  return is_present;
}
