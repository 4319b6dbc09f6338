/* Linked by the models that give the program a string of any length. */
enum { LARGEST_READ_WHOLE = 32 };

void __cverify_makes_long_text(void) {}
void __cverify_on_long_text(size_t *largest) { *largest = LARGEST_READ_WHOLE; }
