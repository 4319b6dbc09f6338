/* mm/vmalloc.c and mm/util.c. Each allocator has its own way to free, so the live blocks of this one are listed. */
void *__cverify_allocate(size_t, unsigned, size_t);
size_t __cverify_array_bytes(size_t, size_t);

/* The address is inverted, so that the list keeps no block from being lost. */
struct area { unsigned long inverted; struct area *older; };
static struct area *areas;

void *__vmalloc(size_t size, unsigned flags) {
  might_sleep();
  void *block = size ? __cverify_allocate(size, flags, (size_t)-1 / 2) : 0;
  if (!block) return 0;
  struct area *area = cverify_zeroed(sizeof *area);
  __VERIFIER_atomic_begin();
  area->inverted = ~(unsigned long)block;
  area->older = areas;
  areas = area;
  __VERIFIER_atomic_end();
  return block;
}

void *vmalloc(size_t size) { return __vmalloc(size, GFP_USUAL); }
void *vmalloc_32(size_t size) { return vmalloc(size); }
void *vzalloc(size_t size) { return __vmalloc(size, GFP_USUAL | GFP_ZERO); }
void *vmalloc_user(size_t size) { return vzalloc(size); }
void *vmalloc_32_user(size_t size) { return vzalloc(size); }
void *vmalloc_array(size_t count, size_t size) { return vmalloc(__cverify_array_bytes(count, size)); }
void *vcalloc(size_t count, size_t size) { return vzalloc(__cverify_array_bytes(count, size)); }

void *kvmalloc_node(size_t size, unsigned flags) {
  _Bool may_fall_back = size > PAGE_BYTES && flags & GFP_MAY_SLEEP;
  return may_fall_back && cverify_maybe() ? __vmalloc(size, flags) : kmalloc(size, flags);
}

void *__kvmalloc_node(size_t size, void *buckets, unsigned flags) { return kvmalloc_node(size, flags); }

/* Returns whether it was listed. */
static _Bool strike_off(const void *block) {
  __VERIFIER_atomic_begin();
  struct area **link = &areas;
  while (*link && (*link)->inverted != ~(unsigned long)block) link = &(*link)->older;
  struct area *area = *link;
  if (area) *link = area->older;
  __VERIFIER_atomic_end();
  return area != 0;
}

/* In an interrupt, the work is deferred. */
void vfree(const void *block) {
  __cverify_might_sleep_if(__cverify_interrupt_level == NO_INTERRUPT && !__cverify_softirqs_off);
  if (!block) return;
  __cverify_fail_if(!strike_off(block), "memory", "vfree is given a block that is not a live one of vmalloc's");
  __cverify_free((void *)block);
}

void __cverify_on_kfree(const void *block) {
  __cverify_fail_if(strike_off(block), "memory", "kfree is given a block from vmalloc");
}

void __cverify_on_kvfree(const void *block) {
  __cverify_might_sleep_if(strike_off(block) && __cverify_interrupt_level == NO_INTERRUPT && !__cverify_softirqs_off);
}
