/* Linked with the first handler, so that a scheduler knows that there is one. */
void __cverify_on_handlers(_Bool *has_some) { *has_some = 1; }
void __cverify_note_handlers(void) {}
