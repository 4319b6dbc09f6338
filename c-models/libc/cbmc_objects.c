/* CBMC's primitives that work on whole objects. */
size_t __CPROVER_OBJECT_SIZE(const void *), __CPROVER_POINTER_OFFSET(const void *);
int memcmp(const void *, const void *, size_t);

static size_t rest_of(const void *pointer) { return __CPROVER_OBJECT_SIZE(pointer) - __CPROVER_POINTER_OFFSET(pointer); }

void __CPROVER_havoc_object(void *pointer) {
  if (!pointer) return;
  if (__CPROVER_POINTER_OFFSET(pointer) == 0) __cverify_havoc(pointer, __CPROVER_OBJECT_SIZE(pointer));
  else __cverify_havoc((char *)pointer - __CPROVER_POINTER_OFFSET(pointer), __CPROVER_OBJECT_SIZE(pointer));
}

void __CPROVER_array_replace(void *to, const void *from) {
  __cverify_copy(to, from, rest_of(to) < rest_of(from) ? rest_of(to) : rest_of(from));
}

/* What the source is too short for becomes arbitrary. */
void __CPROVER_array_copy(void *to, const void *from) {
  if (rest_of(from) < rest_of(to)) __cverify_havoc((char *)to + rest_of(from), rest_of(to) - rest_of(from));
  __CPROVER_array_replace(to, from);
}

_Bool __CPROVER_array_equal(const void *one, const void *other) {
  return rest_of(one) == rest_of(other) && memcmp(one, other, rest_of(one)) == 0;
}
