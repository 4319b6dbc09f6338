/* A raw system call may sleep for ever, so nothing is proved past one. */
#include <unistd.h>
enum { GETTID = 186, FUTEX = 202 };
int word;

int main(void) { syscall(NUMBER, &word, 0, 0, 0); }
// cverify --check deadlock -DNUMBER=FUTEX => error says=system
// cverify --check deadlock -DNUMBER=GETTID => holds
