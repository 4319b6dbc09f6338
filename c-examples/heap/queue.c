/* A doubly linked queue of any length, filled at the back and drained from either end. */
#include <assert.h>
#include <stdlib.h>
extern int __VERIFIER_nondet_int(void);

struct job { struct job *next, *prev; int state; };

int main(void) {
  struct job *front = 0, *back = 0, *job = 0;
  while (__VERIFIER_nondet_int()) {
    job = malloc(sizeof *job);
    if (!job) break;
    job->state = 1;
    job->next = 0;
    job->prev = back;
    if (back) back->next = job;
    if (!back) front = job;
    back = job;
  }
  while (front) {
    if (__VERIFIER_nondet_int()) {
      job = front;
      front = job->next;
      if (front) front->prev = 0;
      if (!front) back = 0;
    } else {
      job = back;
      back = job->prev;
#ifndef BUG
      if (back) back->next = 0;
#endif
      if (!back) front = 0;
    }
    assert(job->state == 1);
    free(job);
  }
  return 0;
}
// cverify --check assert,memory => holds
// cverify --check memory -DBUG => violated
