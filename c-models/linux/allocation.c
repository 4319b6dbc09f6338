/* mm/slub.c, mm/slab_common.c, mm/util.c and mm/page_alloc.c. The front end takes `_noprof` off these names. */
size_t strlen(const char *), strnlen(const char *, size_t);

enum { KMALLOC_MAX_SIZE = 4 << 20 };

void *__cverify_allocate(size_t size, unsigned flags, size_t most) {
  __cverify_might_sleep_if(flags & GFP_MAY_SLEEP);
  if (size > most || (!(flags & GFP_NO_FAIL) && __cverify_is_short_of_memory())) return 0;
  return flags & GFP_ZERO ? __cverify_alloc(size, 1) : __cverify_alloc(size, 0);
}

void *kmalloc(size_t size, unsigned flags) { return __cverify_allocate(size, flags, KMALLOC_MAX_SIZE); }
void *__kmalloc(size_t size, unsigned flags) { return kmalloc(size, flags); }
void *kmalloc_node(size_t size, unsigned flags) { return kmalloc(size, flags); }
void *__kmalloc_node_track_caller(size_t size, unsigned flags) { return kmalloc(size, flags); }

/* The product, or a size that no allocator grants. */
size_t __cverify_array_bytes(size_t count, size_t size) {
  if (count == 0 || size == 0) return 0;
  return count > (size_t)-1 / size ? (size_t)-1 : count * size;
}

void *kmalloc_array(size_t count, size_t size, unsigned flags) { return kmalloc(__cverify_array_bytes(count, size), flags); }
void *kmalloc_array_node(size_t count, size_t size, unsigned flags) { return kmalloc_array(count, size, flags); }

void kfree(const void *block) {
  if (!block) return;
  __cverify_on_kfree(block);
  __cverify_free((void *)block);
}

void kfree_sensitive(const void *block) { kfree(block); }
void kfree_const(const void *block) { kfree(block); }
size_t ksize(const void *block) { return __cverify_block_size((void *)block); }

void kvfree(const void *block) {
  if (!block) return;
  __cverify_on_kvfree(block);
  __cverify_free((void *)block);
}

void *krealloc(const void *old, size_t size, unsigned flags) {
  void *block = kmalloc(size, flags);
  if (block && old) {
    size_t old_size = ksize(old);
    __cverify_copy(block, old, old_size < size ? old_size : size);
    kfree(old);
  }
  return block;
}

void *kmemdup(const void *from, size_t size, unsigned flags) {
  void *copy = kmalloc(size, flags);
  if (copy) __cverify_copy(copy, from, size);
  return copy;
}

void *kmemdup_array(const void *from, size_t count, size_t size, unsigned flags) {
  return kmemdup(from, __cverify_array_bytes(count, size), flags);
}

char *kmemdup_nul(const char *from, size_t length, unsigned flags) {
  char *copy = from ? kmalloc(length + 1, flags) : 0;
  if (!copy) return 0;
  __cverify_copy(copy, from, length);
  copy[length] = 0;
  return copy;
}

char *kstrdup(const char *text, unsigned flags) { return text ? kmemdup(text, strlen(text) + 1, flags) : 0; }
char *kstrdup_const(const char *text, unsigned flags) { return kstrdup(text, flags); }
char *kstrndup(const char *text, size_t most, unsigned flags) { return text ? kmemdup_nul(text, strnlen(text, most), flags) : 0; }

unsigned long get_free_pages(unsigned flags, unsigned order) {
  return order > 10 ? 0 : (unsigned long)kmalloc((size_t)PAGE_BYTES << order, flags);
}

unsigned long __get_free_pages(unsigned flags, unsigned order) { return get_free_pages(flags, order); }
unsigned long get_zeroed_page(unsigned flags) { return get_free_pages(flags | GFP_ZERO, 0); }
void free_pages(unsigned long address) { kfree((void *)address); }

/* A cache is the size of its objects. */
void *__kmem_cache_create_args(const char *name, unsigned size) {
  might_sleep();
  if (__cverify_is_short_of_memory()) return 0;
  size_t *cache = __cverify_alloc(sizeof *cache, 0);
  *cache = size;
  return cache;
}

void *kmem_cache_create(const char *name, unsigned size) { return __kmem_cache_create_args(name, size); }
void *kmem_cache_alloc(size_t *cache, unsigned flags) { return kmalloc(*cache, flags); }
void kmem_cache_free(void *cache, void *object) { kfree(object); }
void kmem_cache_destroy(void *cache) { kfree(cache); }
