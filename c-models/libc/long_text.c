/* Linked by the models that give the program a string of any length. */
void __cverify_makes_long_text(void) {}
void __cverify_on_long_text(_Bool *has_long_input) { *has_long_input = 1; }
