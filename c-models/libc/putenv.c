int __cverify_put_entry(char *);
void __cverify_read_entries(void);

/* The string itself becomes part of the environment. */
int putenv(char *entry) {
  __cverify_read_entries();
  return __cverify_put_entry(entry);
}

void __cverify_on_getenv(void) { __cverify_read_entries(); }
