/* A raw system call may sleep for ever, so nothing is proved past one that has no model. Nobody wakes this futex. */
#include <unistd.h>
enum { PAUSE = 34, GETTID = 186, FUTEX = 202 };
int word;

int main(void) { syscall(NUMBER, &word, 0, 0, 0); }
// cverify --check deadlock -DNUMBER=PAUSE => error says=system
// cverify --check deadlock -DNUMBER=FUTEX => violated
// cverify --check deadlock -DNUMBER=GETTID => holds
