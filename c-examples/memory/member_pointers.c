// What a pointer that was made from a member array may still do.
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct user { int id; char name[4]; int scores[2]; char rest[2]; };
static const int limit = 3;

int main(void) {
  struct user *user = calloc(1, sizeof *user + 8);
  if (!user) return 0;
  strcpy(user->name, "abc");
  strcpy(user->rest, "longer");
  for (int *score = user->scores; score < user->scores + SCORES; score++) *score = limit;
  struct user *owner = (struct user *)(user->name - offsetof(struct user, name));
  char padding[(size_t)((struct user *)0)->name] = {0};
  assert(owner->id == 0 && owner->scores[1] == 3 && sizeof padding == 4);
#ifdef CHANGE
  *(int *)&limit = 4;
#endif
  free(owner);
}
// cverify -DSCORES=2 => holds
// cverify --check memory -DSCORES=3 => violated last_line=15
// cverify --check memory -DSCORES=2 -DCHANGE => violated reason=const
